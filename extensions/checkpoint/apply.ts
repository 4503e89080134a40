// A checkpoint as one of pi's compaction entries.
import type { CompactionEntry, CompactionResult, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Checkpoint } from "../../lib/native.js";
import { appendCompaction, WITHOUT_APPEND } from "../pi-internals.ts";
import type { Runtime } from "../runtime.ts";

/** What a checkpoint's `details` hold, under `stow`. */
interface CheckpointRecord
  extends Pick<
    Checkpoint,
    "trigger" | "cold" | "plain" | "pictureEntryIds" | "tokensBefore" | "tokensAfter" | "tokenLimit"
  > {
  version: 2;
  standsIn: boolean;
}

/** Undefined for anyone else's compaction. Version 1 lacks `plain` and `pictureEntryIds`. */
export const recordOf = ({ details }: CompactionEntry): Partial<CheckpointRecord> | undefined =>
  (details as { stow?: CheckpointRecord } | null | undefined)?.stow;

/** pi keeps nothing if no entry has the first kept id. */
export function compactionOf(checkpoint: Checkpoint): CompactionResult {
  const { summary, trigger, cold, plain, pictureEntryIds, tokensBefore, tokensAfter, tokenLimit } = checkpoint;
  const standsIn = trigger === "stand-in";
  const stow: CheckpointRecord = {
    version: 2,
    trigger,
    cold,
    standsIn,
    plain,
    pictureEntryIds,
    tokensBefore,
    tokensAfter,
    tokenLimit,
  };
  return { summary, firstKeptEntryId: checkpoint.firstKeptEntryId ?? "none", tokensBefore, details: { stow } };
}

/** pi does not redraw the chat for one that is added this way. False, after one warning, if this pi cannot add it. */
export function applyCheckpoint(runtime: Runtime, ctx: ExtensionContext, checkpoint: Checkpoint): boolean {
  const isApplied = appendCompaction(ctx, compactionOf(checkpoint));
  if (!isApplied) runtime.warnOnce(ctx, "pi's internals", WITHOUT_APPEND);
  return isApplied;
}
