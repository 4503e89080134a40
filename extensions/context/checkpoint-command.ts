// /stow checkpoint: shows the checkpoint as it would be now, and makes it if the user confirms. With words, it
// has the agent write a note first.
import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { applyCheckpoint } from "../checkpoint/apply.ts";
import { checkpointObstacle } from "../checkpoint/availability.ts";
import { canWriteNote } from "../checkpoint/note-tool.ts";
import { lineFor } from "../checkpoint/notice.ts";
import type { Runtime } from "../runtime.ts";
import { termsOf } from "./format.ts";
import { overviewOf } from "./overview.ts";
import { read } from "./reader.ts";

const WISH_ENTRY = "pi-stow.wish";
/** The reply when the user says No. */
export const UNCHANGED = "Nothing was changed.";

/** Whether the session went on while a dialog was open. Warming the cache does not count. */
function hasMovedOn(ctx: ExtensionCommandContext, leafId: string | null): boolean {
  const branch = ctx.sessionManager.getBranch();
  const since = branch.slice(branch.findIndex(({ id }) => id === leafId) + 1);
  return !ctx.isIdle() || since.some(({ type }) => type !== "usage");
}

/** Returns what to tell the user. */
export async function checkpointCommand(runtime: Runtime, ctx: ExtensionCommandContext, words = ""): Promise<string> {
  const obstacle = checkpointObstacle(runtime);
  if (obstacle) return obstacle;
  if (words) {
    if (!canWriteNote(runtime))
      return "Your words are for the agent's note, and history_note is not active. Leave them out.";
    // A request of our own would be a turn of the user's, and would restart an agent that has answered.
    runtime.pi.appendEntry(WISH_ENTRY, { version: 1, words });
    const when = ctx.isIdle() ? "With your next prompt" : "With its next request";
    return `${when} the agent is asked for a note, with your words. The checkpoint follows that.`;
  }
  await ctx.waitForIdle();
  const leafId = ctx.sessionManager.getLeafId();
  const overview = await overviewOf(runtime, ctx);
  const { checkpoint } = overview.forecast;
  if (!checkpoint) return "A checkpoint would not make the context smaller.";
  const text = runtime.addon.printable(checkpoint.summary);
  const terms = termsOf(overview, checkpoint);
  if (!ctx.hasUI) return `${text}\n\n${terms}\nNothing was changed: confirming needs an interactive pi.`;

  if (ctx.mode !== "tui") ctx.ui.notify(text, "info");
  const isConfirmed = await (ctx.mode === "tui"
    ? read(ctx, { title: "The checkpoint as it would be now", text, terms, preselected: checkpoint.pays })
    : ctx.ui.confirm("Make this checkpoint?", terms));
  if (!isConfirmed) return UNCHANGED;
  if (hasMovedOn(ctx, leafId)) return "The session has changed. Run /stow checkpoint again.";
  return applyCheckpoint(runtime, ctx, checkpoint) ? lineFor(checkpoint) : UNCHANGED;
}
