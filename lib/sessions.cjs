"use strict";

// The tools, the API and every CLI command find a project's sessions this way. Each format knows its agent's folders.

const { homedir } = require("node:os");
const { resolve } = require("node:path");
const { loadAddon } = require("./addon.cjs");
const { AGENT_TITLES } = require("./agents.cjs");
const { stowPaths } = require("./paths.cjs");

/** @typedef {import("./native.js", { with: { "resolution-mode": "import" } }).Agent} Agent */

const AGENTS = /** @type {Agent[]} */ (Object.keys(AGENT_TITLES));

/**
 * @param {string} name
 * @returns {Agent[]}
 */
function agentsNamed(name) {
  const agents = AGENTS.filter((agent) => name === "all" || name === agent || `${name}-code` === agent);
  if (agents.length) return agents;
  const message = `agent must be ${AGENTS.join(", ")} or all, not ${JSON.stringify(name.slice(0, 40))}.`;
  throw Object.assign(new TypeError(message), { code: "STOW_INVALID" });
}

/**
 * The folders that exist, and the `cwd` by which the addon picks the project's sessions from them.
 * @param {{ agent?: string | undefined, cwd?: string | undefined, allProjects?: boolean | undefined, agentDir?: string }} wanted
 * @returns {{ paths: string[], cwd: string | undefined }}
 */
function usualSessions({ agent = "pi", cwd = ".", allProjects = false, agentDir = stowPaths().agentDir }) {
  const wanted = { agents: agentsNamed(agent), cwd: resolve(cwd), allProjects, userHome: homedir(), piHome: agentDir };
  const paths = loadAddon().sessionFolders(wanted, process.env);
  return { paths: paths.map((path) => resolve(path)), cwd: allProjects ? undefined : wanted.cwd };
}

/**
 * The options, with the agent's usual folders if they name an agent and no paths.
 * @template {{ paths?: string[] | undefined, agent?: string | undefined, cwd?: string | undefined, allProjects?: boolean | undefined }} T
 * @param {T} options
 * @returns {Omit<T, "agent" | "allProjects"> & { paths: string[] }}
 */
function withSessions({ agent, allProjects, ...options }) {
  if (options.paths || agent === undefined) return { ...options, paths: options.paths ?? [] };
  const found = usualSessions({ agent, allProjects, cwd: options.cwd });
  if (found.paths.length) return { ...options, ...found };
  const whose = agent === "all" ? "No agent has" : `${agent} has no`;
  const message = `${whose} sessions${found.cwd ? ` for ${found.cwd}` : ""}.`;
  throw Object.assign(new Error(message), { code: "STOW_NOT_FOUND" });
}

module.exports = { usualSessions, withSessions };
