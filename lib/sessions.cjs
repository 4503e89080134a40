"use strict";

// Where agents keep their sessions. The tools, the API and every CLI command find a project's this way.

const { existsSync, readdirSync, readFileSync } = require("node:fs");
const { homedir } = require("node:os");
const { basename, join, resolve } = require("node:path");
const { loadAddon } = require("./addon.cjs");
const { expandHome, projectSessionDir, stowPaths } = require("./paths.cjs");

/** @typedef {import("./native.js", { with: { "resolution-mode": "import" } }).Agent} Agent */

/**
 * @param {string} settingsFile
 * @returns {string | undefined}
 */
function sessionDirIn(settingsFile) {
  try {
    const { sessionDir } = JSON.parse(readFileSync(settingsFile, "utf8"));
    return typeof sessionDir === "string" ? sessionDir : undefined;
  } catch {
    return undefined; // pi's file, and pi's to complain about
  }
}

/** @type {(variable: string, name: string) => string} */
const homeOf = (variable, name) => resolve(expandHome(process.env[variable] || join(homedir(), name)));

/**
 * The folders in `parent` that an agent may have named after `cwd`, or after a place in one of its repository's worktrees.
 * @param {string} parent
 * @param {string} cwd
 * @param {(folder: string) => string} nameOf
 * @returns {string[]}
 */
function foldersOfProject(parent, cwd, nameOf) {
  if (!existsSync(parent)) return [];
  const roots = loadAddon().projectRoots(cwd);
  const starts = roots.map((root) => nameOf(root).replace(/-+$/, "").toLowerCase());
  const others = readdirSync(parent).filter((name) => starts.some((start) => name.toLowerCase().startsWith(start)));
  return [...new Set([nameOf(cwd), ...others.sort()])].map((name) => join(parent, name));
}

/** Claude Code cuts a folder's name here, and adds a hash of its own. */
const CLAUDE_NAME_CHARS = 200;

/** @param {string} folder */
const claudeName = (folder) => folder.replace(/[^a-zA-Z0-9]/g, "-").slice(0, CLAUDE_NAME_CHARS);

/**
 * The folders that may hold a project's sessions, or every project's. Some hold other projects' too.
 * @type {Record<Agent, (cwd: string, allProjects: boolean, agentDir: string) => string[]>}
 */
const FOLDERS = {
  pi(cwd, allProjects, agentDir) {
    const chosen =
      process.env.PI_CODING_AGENT_SESSION_DIR ||
      (sessionDirIn(join(cwd, ".pi", "settings.json")) ?? sessionDirIn(join(agentDir, "settings.json")));
    const sessions = join(agentDir, "sessions");
    const standard = allProjects
      ? [sessions]
      : foldersOfProject(sessions, cwd, (folder) => basename(projectSessionDir(agentDir, folder)));
    return [...standard, ...(chosen ? [resolve(cwd, expandHome(chosen))] : [])];
  },
  "claude-code"(cwd, allProjects) {
    const projects = join(homeOf("CLAUDE_CONFIG_DIR", ".claude"), "projects");
    const isNamed = !allProjects && existsSync(join(projects, claudeName(cwd)));
    return isNamed ? foldersOfProject(projects, cwd, claudeName) : [projects];
  },
  codex: () => ["sessions", "archived_sessions"].map((name) => join(homeOf("CODEX_HOME", ".codex"), name)),
};

const AGENTS = /** @type {Agent[]} */ (Object.keys(FOLDERS));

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
  const folders = agentsNamed(agent).flatMap((name) => FOLDERS[name](resolve(cwd), allProjects, agentDir));
  return { paths: folders.filter((folder) => existsSync(folder)), cwd: allProjects ? undefined : resolve(cwd) };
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
