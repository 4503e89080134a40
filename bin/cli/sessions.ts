import { type ListedSession, listSessions } from "../../lib/index.cjs";
import { type Command, parse, wholeNumber } from "./command.ts";
import { AGENT_HELP, chosenSessions, DATES_HELP, LISTING_OPTIONS, minuteOf, timeOf } from "./project.ts";
import { harmless, printJson, printText, style, warn } from "./terminal.ts";

const LISTED_FILES = 12;

function describe(session: ListedSession): string {
  const { agent, id, prompts, editedFiles, lastAnswerId, nowId } = session;
  const said = (entryId: string, what: string, text: string): string =>
    `  ${style.id(harmless(entryId))} ${style.dim(what)} ${harmless(text)}`;
  const more = editedFiles.length > LISTED_FILES ? ` and ${editedFiles.length - LISTED_FILES} more` : "";
  const lines = [
    harmless(`${minuteOf(session.lastActive)} ${agent} session ${id}, ${prompts} prompt${prompts === 1 ? "" : "s"}`),
    session.name && `  ${style.dim("name:")} ${harmless(session.name)}`,
    said(session.firstPromptId, "first prompt:", session.firstPrompt),
    prompts > 1 && said(session.lastPromptId, "latest prompt:", session.lastPrompt),
    nowId && said(nowId, `latest note (turns since: ${session.turnsSinceNote}):`, session.now ?? ""),
    lastAnswerId && said(lastAnswerId, "last answer:", session.lastAnswer),
    session.worktree && `  ${style.dim("worktree:")} ${harmless(session.worktree)}`,
    editedFiles.length && `  ${style.dim("edited:")} ${harmless(editedFiles.slice(0, LISTED_FILES).join(", "))}${more}`,
    `  ${style.dim(harmless(session.path))}`,
  ];
  return `${lines.filter(Boolean).join("\n")}\n`;
}

export const sessionsCommand: Command = {
  help: `List this project's recent sessions

Usage: pi-stow sessions [options] [file or folder ...]

Each comes with its name, its first and latest prompt, where its latest note says the work
stands, the end of its last answer and the files that it edited. pi-stow show <id> says more.

  -a, --all-projects   List every project's sessions
      --agent <name>   ${AGENT_HELP}
  -p, --path <path>    List this file or folder instead; may be repeated
      --since <when>   Active from a date (2026-01-31) or an age (7d)
      --until <when>   Begun up to and including a date, or up to an age
  -n, --limit <count>  At most this many sessions
      --json           Print the result as JSON

${DATES_HELP}

Exits with 0 if there are sessions, 1 if there are none and 2 on an error.`,

  async run(args) {
    const { values, positionals } = parse(args, LISTING_OPTIONS);
    const { reply: _, ...result } = await listSessions({
      ...chosenSessions(values, [...(values.path ?? []), ...positionals]),
      since: timeOf("since", values.since),
      until: timeOf("until", values.until),
      limit: wholeNumber("limit", values.limit),
    });
    const { sessions, hasMore, skippedFiles } = result;
    if (values.json) printJson(result);
    else {
      const older = hasMore ? `\n${style.dim("There are older ones: raise --limit.")}` : "";
      if (sessions.length) printText(sessions.map(describe).join("\n") + older);
      else warn("no sessions.");
      for (const { reason } of skippedFiles) warn(`skipped: ${reason}`);
    }
    return sessions.length ? 0 : 1;
  },
};
