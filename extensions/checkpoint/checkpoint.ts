// A checkpoint as one of pi's compaction entries, and the line that tells the user of it.
import type { CompactionResult, ExtensionContext, SessionBoundaryDraft } from "@earendil-works/pi-coding-agent";
import type { Checkpoint } from "../../lib/native.js";
import { whole } from "../numbers.ts";
import { contextEditor } from "../pi-internals.ts";

const REASONS: Record<Checkpoint["trigger"], string> = {
  pays: "the saving will cover the rewrite",
  "cold cache": "the cache was cold",
  "filling window": "the window was filling",
  "on demand": "you asked for it",
  "stand-in": "in place of pi's summary",
};

const detailsOf = ({ trigger, cold, tokensBefore, tokensAfter, tokenLimit }: Checkpoint): object => ({
  stow: { version: 1, trigger, cold, standsIn: trigger === "stand-in", tokensBefore, tokensAfter, tokenLimit },
});

export const checkpointDraft = (checkpoint: Checkpoint): SessionBoundaryDraft => ({
  type: "compaction",
  summary: checkpoint.summary,
  firstKeptEntryId: checkpoint.firstKeptEntryId ?? null,
  details: detailsOf(checkpoint),
});

/** pi keeps nothing if no entry has the first kept id. */
export const compactionOf = (checkpoint: Checkpoint): CompactionResult => ({
  summary: checkpoint.summary,
  firstKeptEntryId: checkpoint.firstKeptEntryId ?? "none",
  tokensBefore: checkpoint.tokensBefore,
  details: detailsOf(checkpoint),
});

export const sizesOf = ({ tokensBefore, tokensAfter }: Checkpoint): string =>
  `about ${whole(tokensBefore)} → ${whole(tokensAfter)} tokens`;

export const lineFor = (checkpoint: Checkpoint): string =>
  `Checkpoint: ${sizesOf(checkpoint)}; ${REASONS[checkpoint.trigger]}. /tree goes back.`;

/** Applies a checkpoint between turns. False if this pi cannot. */
export function applyCheckpoint(ctx: ExtensionContext, checkpoint: Checkpoint): boolean {
  const { summary, firstKeptEntryId = null, tokensBefore } = checkpoint;
  const editor = contextEditor(ctx);
  editor?.appendCompaction(summary, firstKeptEntryId, tokensBefore, detailsOf(checkpoint), true);
  return editor !== undefined;
}

/** Says nothing if another extension's compaction has taken its place. */
export function announce(ctx: ExtensionContext, checkpoint: Checkpoint): void {
  const applied = ctx.sessionManager.getBranch().findLast((entry) => entry.type === "compaction");
  if (ctx.hasUI && applied?.summary === checkpoint.summary) ctx.ui.notify(lineFor(checkpoint), "info");
}
