"use strict";

const { homedir } = require("node:os");
const { join, resolve } = require("node:path");

/** @param {string} path */
const expandHome = (path) => path.replace(/^~(?=$|[/\\])/, () => homedir());

/**
 * pi's agent folder, for code that runs without pi.
 * @returns {string}
 */
function defaultAgentDir() {
  const chosen = process.env.PI_CODING_AGENT_DIR;
  return chosen ? resolve(expandHome(chosen)) : join(homedir(), ".pi", "agent");
}

/**
 * Where pi-stow keeps things. `runs` has a folder for each running pi that saves no session.
 * @param {string} [agentDir]
 */
function stowPaths(agentDir = defaultAgentDir()) {
  const state = join(agentDir, "stow");
  return {
    agentDir,
    state,
    config: join(state, "config.json"),
    store: join(state, "store"),
    filters: join(state, "filters"),
    runs: join(state, "runs"),
  };
}

module.exports = { expandHome, stowPaths };
