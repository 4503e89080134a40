// The line that tells the user of a checkpoint.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Checkpoint } from "../../lib/native.js";
import { whole } from "../numbers.ts";

const REASONS: Record<Checkpoint["trigger"], string> = {
  pays: "the saving will cover the rewrite",
  "cold cache": "the cache was cold",
  "filling window": "the window was filling",
  "heavy images": "images made the request too large",
  "on demand": "you asked for it",
  "stand-in": "in place of pi's summary",
};

export const sizesOf = ({ tokensBefore, tokensAfter }: Checkpoint): string =>
  `about ${whole(tokensBefore)} → ${whole(tokensAfter)} tokens`;

export const lineFor = (checkpoint: Checkpoint): string =>
  `Checkpoint: ${sizesOf(checkpoint)}; ${REASONS[checkpoint.trigger]}. /tree goes back.`;

/** Whether the branch's latest compaction is this one. Another extension's may have taken its place. */
export function isApplied(ctx: ExtensionContext, checkpoint: Checkpoint): boolean {
  const latest = ctx.sessionManager.getBranch().findLast((entry) => entry.type === "compaction");
  return latest?.summary === checkpoint.summary;
}

export function announce(ctx: ExtensionContext, checkpoint: Checkpoint): void {
  if (ctx.hasUI && isApplied(ctx, checkpoint)) ctx.ui.notify(lineFor(checkpoint), "info");
}
