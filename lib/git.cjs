"use strict";

// Asks git how a repository stands. It takes no lock, and runs none of the programs that a repository can name.

const { execFile } = require("node:child_process");
const { existsSync, realpathSync } = require("node:fs");
const { dirname, join, resolve } = require("node:path");
const { promisify } = require("node:util");

/** @typedef {import("./native.js", { with: { "resolution-mode": "import" } }).RepositoryState} RepositoryState */

/** For all the questions together. A checkpoint does without the answers sooner than keep the agent waiting. */
const TIME_LIMIT_MS = 3_000;
const MOST_BYTES = 32_000_000;
const MOST_COMMITS = 1_000;
/** What git keeps in its folder while an operation is under way. The first to be there names it. */
const UNDER_WAY = [
  ["rebase-merge", "rebase"],
  ["rebase-apply/rebasing", "rebase"],
  ["rebase-apply/applying", "git am"],
  ["MERGE_HEAD", "merge"],
  ["CHERRY_PICK_HEAD", "cherry-pick"],
  ["REVERT_HEAD", "revert"],
  ["BISECT_LOG", "bisection"],
];

/**
 * @param {string} cwd
 * @param {AbortSignal} signal
 * @param {string[]} args
 */
async function git(cwd, signal, args) {
  const always = ["-C", cwd, "--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never"];
  const { stdout } = await promisify(execFile)("git", [...always, ...args], {
    // Windows looks for a program in the working directory first, and so does a relative entry of the PATH.
    cwd: dirname(process.execPath),
    env: { ...process.env, GIT_NO_LAZY_FETCH: "1", LC_ALL: "C" },
    maxBuffer: MOST_BYTES,
    windowsHide: true,
    signal,
  });
  return stdout;
}

/**
 * To see whether a file has changed, git runs the filter that the repository names for it. These options empty each.
 * @param {string} keys Those of git's settings, each ended by a zero byte.
 */
function withoutFilters(keys) {
  const filters = keys.split("\0").filter((key) => /^filter\..*\.(?:clean|process|required)$/s.test(key));
  if (filters.some((key) => key.includes("="))) throw new Error("No option can name this filter.");
  return filters.flatMap((key) => ["-c", `${key}=`]);
}

/**
 * Without its filter, a file may only seem changed. Its entry gets a question mark in place of the M.
 * @param {string} status
 * @param {string} filtered The paths of the files that have a filter, each ended by a zero byte.
 */
function withDoubts(status, filtered) {
  const doubtful = new Set(filtered.split("\0").map((path) => ` M ${path}`));
  return status.replace(/[^\0]+/g, (entry) => (doubtful.has(entry) ? ` ?${entry.slice(2)}` : entry));
}

/**
 * Undefined outside a repository, without git, and where git is too slow.
 * @param {string} cwd
 * @returns {Promise<RepositoryState | undefined>}
 */
async function askGit(cwd) {
  const signal = AbortSignal.timeout(TIME_LIMIT_MS);
  /** @param {string[]} args */
  const ask = (...args) => git(cwd, signal, args);
  try {
    const places = await ask("rev-parse", "--show-toplevel", "--show-cdup", "--absolute-git-dir");
    const [top = "", up = "", gitDir = ""] = places.split("\n");
    const options = withoutFilters(await ask("config", "--list", "--name-only", "-z"));
    const format = ["--porcelain", "-z", "--branch", "--no-renames", "--untracked-files=normal"];
    // Looking into a submodule would run that repository's filters.
    const status = await ask(...options, "status", ...format, "--ignore-submodules=dirty");
    const hasDoubts = options.length > 0 && status.includes("\0 M ");
    const filtered = hasDoubts
      ? await ask("ls-files", "-z", "--full-name", "--", ":/", ":(top,exclude,attr:!filter)")
      : "";
    const commits = [`--max-count=${MOST_COMMITS}`, "--ignore-missing", "HEAD", "--"];
    const log = await ask("log", "--no-show-signature", "--encoding=UTF-8", "--format=%H %at %ct %s", ...commits);
    // The session's paths go through the same links as its working directory.
    const asSpelt = resolve(cwd, up);
    const root = realpathSync.native(asSpelt) === realpathSync.native(top) ? asSpelt : top;
    const underWay = UNDER_WAY.find(([name = ""]) => existsSync(join(gitDir, name)))?.[1];
    return { root, status: withDoubts(status, filtered), log, underWay };
  } catch {
    return undefined;
  }
}

module.exports = { askGit };
