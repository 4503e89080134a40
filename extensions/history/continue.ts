// `/stow continue`: starts a new session from an earlier one of any agent, with no call to a model.
import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { truncateToWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { AGENT_TITLES } from "../../lib/agents.cjs";
import type { HandOverRequest, ListedSession } from "../../lib/native.js";
import { usualSessions } from "../../lib/sessions.cjs";
import type { Runtime } from "../runtime.ts";
import { CONTINUED_ENTRY, type Continued, HAND_OVER_MESSAGE } from "./hand-over.ts";
import { projectFolders } from "./sources.ts";

/** pi's list does not scroll, so this many have to fit on a screen. */
const PAGE = 12;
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
    session.worktree && `Worktree: ${session.worktree}`,
    `${prompts > 1 ? `First of ${prompts} prompts` : "Prompt"}: ${session.firstPrompt}`,
    prompts > 1 && `Latest prompt: ${session.lastPrompt}`,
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
      const facts = `${String(first + index + 1).padStart(2)}. ${timeOf(session)} ${AGENT_TITLES[session.agent].padEnd(11)}`;
      return printable(truncateToWidth(printable(`${facts} ${session.lastPrompt}`), width, "…"));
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

async function start(
  runtime: Runtime,
  ctx: ExtensionCommandContext,
  wanted: HandOverRequest,
): Promise<string | undefined> {
  // At four bytes to a token, this leaves three quarters of a small window free.
  const maxBytes = ctx.model?.contextWindow;
  const { text, path, continuedFrom } = await runtime.addon.handOver({ ...wanted, maxBytes });
  const continued: Continued = { version: 1, paths: [path, ...continuedFrom] };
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

/** Returns text for the user, if there is any. With a `sessionId` it asks nothing. */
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
  if (sessionId) return start(runtime, ctx, { paths, cwd, sessionId });

  const skipSessionId = ctx.sessionManager.getSessionId();
  const list: Lister = (limit) => runtime.addon.listSessions({ paths, cwd, limit, skipSessionId });
  const latest = await list(PAGE);
  if (!latest.sessions.length) return NONE;
  if (!ctx.hasUI) {
    const previews = latest.sessions.map((session) => preview(session).join("\n  "));
    return runtime.addon.printable([...previews, "Choose one with /stow continue <session id>."].join("\n"));
  }
  const chosen = await choose(runtime, ctx, async (limit) => (limit === PAGE ? latest : list(limit)));
  return chosen && start(runtime, ctx, { paths: [chosen.path] });
}
