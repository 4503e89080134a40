// Generated from src/session/formats/mod.rs by npm run build. Do not edit.
// biome-ignore-all format: generated
"use strict";

exports.AGENT_TITLES = {
  "pi": "pi",
  "claude-code": "Claude Code",
  "codex": "Codex"
};
