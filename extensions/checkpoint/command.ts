// /stow checkpoint
import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { Checkpoint } from "../../lib/native.js";
import { withTranscript } from "../follower.ts";
import { counted } from "../numbers.ts";
import type { Runtime } from "../runtime.ts";
import { applyCheckpoint } from "./apply.ts";
import { checkpointObstacle } from "./availability.ts";
import { lineFor, sizesOf } from "./notice.ts";
import { situationOf } from "./situation.ts";

function termsOf(checkpoint: Checkpoint): string {
  const { paybackTurns, losesReasoning } = checkpoint;
  return [
    `The text above replaces all but the latest turns: ${sizesOf(checkpoint)}.`,
    paybackTurns > 0 ? `It pays for itself in ${counted(paybackTurns, "turn")}.` : "It pays from the next request on.",
    ...(losesReasoning ? ["This model also loses its reasoning so far."] : []),
  ].join("\n");
}

/** Returns what to tell the user, if pi is not about to. */
export async function checkpointCommand(runtime: Runtime, ctx: ExtensionCommandContext): Promise<string | undefined> {
  const refusal = checkpointObstacle(runtime);
  if (refusal) return refusal;
  await ctx.waitForIdle();
  const [leafId, situation] = [ctx.sessionManager.getLeafId(), situationOf(runtime, ctx)];
  const { checkpoint } = await withTranscript(runtime, ctx, (branch) => branch.plan("onDemand", situation));
  if (!checkpoint) return "A checkpoint would not make the context smaller.";
  const preview = runtime.addon.printable(checkpoint.summary);
  if (!ctx.hasUI)
    return `${preview}\n\n${termsOf(checkpoint)}\nNothing was changed: confirming needs an interactive pi.`;

  ctx.ui.notify(preview, "info");
  if (!(await ctx.ui.confirm("Apply this checkpoint?", termsOf(checkpoint)))) return "Nothing was changed.";
  // The session may have moved on while the dialog was open. Warming the cache does not count.
  const branch = ctx.sessionManager.getBranch();
  const since = branch.slice(branch.findIndex(({ id }) => id === leafId) + 1);
  if (!ctx.isIdle() || since.some(({ type }) => type !== "usage")) {
    return "The session has changed. Run /stow checkpoint again.";
  }
  if (applyCheckpoint(runtime, ctx, checkpoint)) return lineFor(checkpoint);
  return "Nothing was changed: this pi takes no checkpoint between turns.";
}
