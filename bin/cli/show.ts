import { existsSync } from "node:fs";
import { loadAddon } from "../../lib/addon.cjs";
import { usualSessions } from "../../lib/sessions.cjs";
import { type Command, parse, UsageError } from "./command.ts";
import { printJson, printText } from "./terminal.ts";

export const showCommand: Command = {
  help: `Print a session as a hand-over: its prompts, open work, files and commits

Usage: pi-stow show [options] <session id or file>

An id, or a unique start or end of one, is looked for among every project's sessions of
every agent. Secrets are redacted and escape codes removed.

  -p, --path <path>  Look for the id in this file or folder instead; may be repeated
      --json         Print the result as JSON`,

  async run(args) {
    const { values, positionals } = parse(args, {
      path: { type: "string", short: "p", multiple: true },
      json: { type: "boolean" },
    });
    const [wanted] = positionals;
    if (!wanted || positionals.length > 1) throw new UsageError("Give one session's id or file.");
    const isFile = !values.path && (existsSync(wanted) || /[/\\]|\.jsonl/.test(wanted));
    const paths = isFile ? [wanted] : (values.path ?? usualSessions({ agent: "all", allProjects: true }).paths);
    if (!paths.length) throw new Error("No agent has sessions here. Give a session's file.");
    const result = await loadAddon().handOver({ paths, sessionId: isFile ? undefined : wanted });
    if (values.json) printJson(result);
    else printText(result.text);
    return 0;
  },
};
