import { existsSync } from "node:fs";
import { handOver } from "../../lib/hand-over.cjs";
import { listSessions } from "../../lib/index.cjs";
import type { SessionRequest } from "../../lib/native.js";
import { usualSessions } from "../../lib/sessions.cjs";
import { type Command, parse, UsageError } from "./command.ts";
import { printJson, printText } from "./terminal.ts";

async function latestSession(paths: string[] | undefined): Promise<SessionRequest> {
  const { sessions } = await listSessions({ paths, agent: "all", limit: 1 });
  if (!sessions[0]) throw new Error("This project has no sessions. Give a session's id or file.");
  return { paths: [sessions[0].path] };
}

function namedSession(wanted: string, folders: string[] | undefined): SessionRequest {
  if (!folders && (existsSync(wanted) || /[/\\]|\.jsonl/.test(wanted))) return { paths: [wanted] };
  const paths = folders ?? usualSessions({ agent: "all", allProjects: true }).paths;
  if (!paths.length) throw new Error("No agent has sessions here. Give a session's file.");
  return { paths, sessionId: wanted };
}

export const showCommand: Command = {
  help: `Print a session as a hand-over: its prompts, notes, open work and files

Usage: pi-stow show [options] [session id or file]

With no argument it takes this project's newest session, of any agent. An id, or a unique
start or end of one, is looked for among every project's sessions. Secrets are redacted
and escape codes removed.

  -p, --path <path>  Look for the id in this file or folder instead; may be repeated
      --json         Print the result as JSON`,

  async run(args) {
    const { values, positionals } = parse(args, {
      path: { type: "string", short: "p", multiple: true },
      json: { type: "boolean" },
    });
    const [wanted] = positionals;
    if (wanted === "" || positionals.length > 1) throw new UsageError("Give one session's id or file.");
    const result = await handOver(wanted ? namedSession(wanted, values.path) : await latestSession(values.path));
    if (values.json) printJson(result);
    else printText(result.text);
    return 0;
  },
};
