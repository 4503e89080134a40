"use strict";

// A hand-over for the API and the CLI, which have no running pi to say whether it trusts the session's project.

const { existsSync, realpathSync } = require("node:fs");
const { dirname, join } = require("node:path");
const { abortable, loadAddon } = require("./addon.cjs");
const { askGit } = require("./git.cjs");
const { stowPaths } = require("./paths.cjs");
const { readText } = require("./settings/read-text.cjs");

/** @typedef {import("./native.js", { with: { "resolution-mode": "import" } }).SessionRequest} SessionRequest */

/**
 * As in pi, the decision saved for the nearest folder holds. Without one, pi trusts a project that brings it nothing.
 * @param {string} cwd
 */
function isTrusted(cwd) {
  const file = join(stowPaths().agentDir, "trust.json");
  try {
    const decisions = existsSync(file) ? JSON.parse(readText(file)) : {};
    for (let folder = realpathSync.native(cwd); ; folder = dirname(folder)) {
      if (typeof decisions[folder] === "boolean") return decisions[folder];
      if (folder === dirname(folder)) return !existsSync(join(cwd, ".pi")) && !existsSync(join(cwd, ".agents"));
    }
  } catch {
    return false;
  }
}

/**
 * @param {SessionRequest} wanted
 * @param {AbortSignal} [signal]
 */
async function handOver(wanted, signal) {
  signal?.throwIfAborted();
  const { path, cwd } = await loadAddon().findSession(wanted);
  const repository = cwd && isTrusted(cwd) ? await askGit(cwd) : undefined;
  const request = { path, repository };
  const handed = await abortable(signal, (cancellation) => loadAddon().handOver(request, cancellation));
  return handed.handOver;
}

module.exports = { handOver };
