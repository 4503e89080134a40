// A checkpoint as one of pi's compaction entries.
import type { CompactionResult, ExtensionContext, SessionBoundaryDraft } from "@earendil-works/pi-coding-agent";
import type { Checkpoint } from "../../lib/native.js";
import { appendCompaction, WITHOUT_APPEND } from "../pi-internals.ts";
import type { Runtime } from "../runtime.ts";
import { picturesCue } from "./cues.ts";

const detailsOf = ({ trigger, cold, tokensBefore, tokensAfter, tokenLimit }: Checkpoint): object => ({
  stow: { version: 1, trigger, cold, standsIn: trigger === "stand-in", tokensBefore, tokensAfter, tokenLimit },
});

/** For the end of a turn. */
export function checkpointDrafts(
  runtime: Runtime,
  ctx: ExtensionContext,
  checkpoint: Checkpoint,
): SessionBoundaryDraft[] {
  const { summary, firstKeptEntryId = null } = checkpoint;
  const drafts: SessionBoundaryDraft[] = [
    { type: "compaction", summary, firstKeptEntryId, details: detailsOf(checkpoint) },
  ];
  const pictures = picturesCue(runtime, ctx, checkpoint);
  if (pictures) drafts.push({ type: "custom_message", ...pictures });
  return drafts;
}

/** For pi's own compaction. pi keeps nothing if no entry has the first kept id. */
export const compactionOf = (checkpoint: Checkpoint): CompactionResult => ({
  summary: checkpoint.summary,
  firstKeptEntryId: checkpoint.firstKeptEntryId ?? "none",
  tokensBefore: checkpoint.tokensBefore,
  details: detailsOf(checkpoint),
});

/** For a checkpoint that was not made at the end of a turn. pi adds the message before its next request. */
export function sendPictures(runtime: Runtime, ctx: ExtensionContext, checkpoint: Checkpoint): void {
  const pictures = picturesCue(runtime, ctx, checkpoint);
  if (pictures) runtime.pi.sendMessage(pictures, { deliverAs: "steer" });
}

/** Applies a checkpoint between turns. False, after one warning, if this pi cannot. */
export function applyCheckpoint(runtime: Runtime, ctx: ExtensionContext, checkpoint: Checkpoint): boolean {
  const isApplied = appendCompaction(ctx, compactionOf(checkpoint));
  if (isApplied) sendPictures(runtime, ctx, checkpoint);
  else runtime.warnOnce(ctx, "pi's internals", WITHOUT_APPEND);
  return isApplied;
}
