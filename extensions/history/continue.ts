// `/stow continue`: starts a new session from an earlier one of any agent, with no call to a model.
import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { truncateToWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { AGENT_TITLES } from "../../lib/agents.cjs";
import type { ListedSession } from "../../lib/native.js";
import { usualSessions } from "../../lib/sessions.cjs";
import { counted } from "../numbers.ts";
import { repositoryOf } from "../repository.ts";
import type { Runtime } from "../runtime.ts";
import { CONTINUED_ENTRY, type Continued, HAND_OVER_MESSAGE } from "./hand-over.ts";
import { projectFolders } from "./sources.ts";

/** With the row for older ones, this many fit into pi's list without scrolling. */
const PAGE = 9;
/** The addon lists no more. An older session is continued by its id. */
const MOST_LISTED = 1_000;
const PREVIEW_FILES = 6;
const OLDER = "Older sessions";
const START = "Start a new session from it";
const BACK = "Back to the list";

const timeOf = (session: ListedSession): string => session.lastActive.slice(0, 16).replace("T", " ");

function preview(session: ListedSession): string[] {
  const { editedFiles, prompts } = session;
  const more = editedFiles.length > PREVIEW_FILES ? ` and ${editedFiles.length - PREVIEW_FILES} more` : "";
  const lines = [
    `${AGENT_TITLES[session.agent]} session ${session.id}, last active ${timeOf(session)} UTC`,
    session.name && `Name: ${session.name}`,
    session.worktree && `Worktree: ${session.worktree}`,
    `${prompts > 1 ? `First of ${prompts} prompts` : "Prompt"}: ${session.firstPrompt}`,
    prompts > 1 && `Latest prompt: ${session.lastPrompt}`,
    session.now && `Latest note, ${counted(session.turnsSinceNote, "turn")} before the end: ${session.now}`,
    session.lastAnswer && `Last answer: ${session.lastAnswer}`,
    editedFiles.length > 0 && `Edited: ${editedFiles.slice(0, PREVIEW_FILES).join(", ")}${more}`,
  ];
  return lines.filter((line): line is string => Boolean(line));
}

/** The project's sessions, the latest first, as far as `limit`. */
type Lister = (limit: number) => Promise<{ sessions: ListedSession[]; hasMore: boolean }>;

async function choose(
  runtime: Runtime,
  ctx: ExtensionCommandContext,
  list: Lister,
): Promise<ListedSession | undefined> {
  const { printable } = runtime.addon;
  const width = Math.max((process.stdout.columns ?? 120) - 6, 20);
  for (let first = 0; ; first += PAGE) {
    const { sessions, hasMore } = await list(first + PAGE);
    const page = sessions.slice(first);
    const labels = page.map((session, index) => {
      const facts = `${first + index + 1}. ${timeOf(session).slice(5)} ${AGENT_TITLES[session.agent]}:`;
      const about = [session.name, session.now ? `note: ${session.now}` : session.lastPrompt]
        .filter(Boolean)
        .join(" · ");
      return printable(truncateToWidth(printable(`${facts} ${about}`), width, "…"));
    });
    const choices = hasMore && first + 2 * PAGE <= MOST_LISTED ? [...labels, OLDER] : labels;
    for (;;) {
      const choice = await ctx.ui.select("Carry on from which session? Enter shows one.", choices);
      if (choice === OLDER) break;
      const session = page[labels.indexOf(choice ?? "")];
      if (!session) return;
      const shown = preview(session).flatMap((line) => wrapTextWithAnsi(printable(line), width));
      if ((await ctx.ui.select(shown.join("\n"), [START, BACK])) === START) return session;
    }
  }
}

async function start(runtime: Runtime, ctx: ExtensionCommandContext, file: string): Promise<string | undefined> {
  // At four bytes to a token, this leaves three quarters of a small window free.
  const maxBytes = ctx.model?.contextWindow;
  const request = { path: file, cwd: ctx.cwd, maxBytes, repository: await repositoryOf(runtime, ctx) };
  const { handOver, legacy } = await runtime.addon.handOver(request);
  const { text, path, continuedFrom } = handOver;
  const continued: Continued = { version: 2, paths: [path, ...continuedFrom], ...legacy };
  const { cancelled } = await ctx.newSession({
    async setup(session) {
      session.appendCustomEntry(CONTINUED_ENTRY, continued);
      session.appendCustomMessageEntry(HAND_OVER_MESSAGE, text, true);
    },
    // The command's own context ends with the old session.
    async withSession(fresh) {
      fresh.ui.notify("This new session starts from the hand-over. Say what to do next.", "info");
    },
  });
  return cancelled ? "Another extension kept the new session from starting." : undefined;
}

/** Returns text for the user, if there is any. With a `sessionId`, or "latest" in its place, it asks nothing. */
export async function continueCommand(
  runtime: Runtime,
  ctx: ExtensionCommandContext,
  sessionId: string,
): Promise<string | undefined> {
  const NONE = "This project has no other sessions.";
  if (!ctx.isIdle()) return "The agent is still working. Stop it or wait, and then continue.";
  const { cwd } = ctx;
  // The user is choosing, so other agents' sessions are offered even if the model may not search them.
  const everyAgents = usualSessions({ agent: "all", cwd, agentDir: runtime.paths.agentDir }).paths;
  const paths = [...projectFolders(runtime, ctx), ...everyAgents];
  if (!paths.length) return NONE;
  const wantsLatest = sessionId.toLowerCase() === "latest";
  if (sessionId && !wantsLatest) {
    const { path } = await runtime.addon.findSession({ paths, cwd, sessionId });
    return start(runtime, ctx, path);
  }

  const skipSessionId = ctx.sessionManager.getSessionId();
  const list: Lister = (limit) => runtime.addon.listSessions({ paths, cwd, limit, skipSessionId });
  const latest = await list(wantsLatest ? 1 : PAGE);
  const [newest] = latest.sessions;
  if (!newest) return NONE;
  if (wantsLatest) return start(runtime, ctx, newest.path);
  if (!ctx.hasUI) {
    const previews = latest.sessions.map((session) => preview(session).join("\n  "));
    return runtime.addon.printable([...previews, "Choose one with /stow continue <session id>."].join("\n"));
  }
  const chosen = await choose(runtime, ctx, async (limit) => (limit === PAGE ? latest : list(limit)));
  return chosen && start(runtime, ctx, chosen.path);
}
