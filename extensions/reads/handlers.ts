import type { ExtensionContext, ToolResultEvent, ToolResultEventResult } from "@earendil-works/pi-coding-agent";
import { withTranscript } from "../follower.ts";
import type { Runtime } from "../runtime.ts";
import { skillFolders } from "../skills.ts";
import { textOf } from "../tool-kit.ts";

const MISMATCH = /could not find|must match|not match/i;
const MISMATCH_NOTE =
  "\n\nYour earlier read of this file was compacted. Read the lines with offset and limit for their exact text, " +
  "then edit again. If edits keep failing, the user can turn read compaction off in /stow.";

/** Shortens a read of a whole text file. Undefined if it stays exact. */
export async function compactRead(
  runtime: Runtime,
  event: ToolResultEvent,
  ctx: ExtensionContext,
): Promise<ToolResultEventResult | undefined> {
  const output = event.content[0];
  const isRanged = (event.input.offset ?? event.input.limit) != null;
  if (output?.type !== "text" || event.content.length > 1 || isRanged) return;

  const { sourceCodeFilteringEnabled, sourceCodeFiltering, smartTruncate, truncate, preserveExactSkillReads } =
    runtime.settings.outputCompaction;
  const compacted = await runtime.addon.compactRead({
    text: output.text,
    path: String(event.input.path),
    cwd: ctx.cwd,
    // pi-stow's own folder holds originals that the model is fetching back.
    exactFolders: [runtime.paths.state, ...(preserveExactSkillReads ? skillFolders(runtime) : [])],
    level: sourceCodeFilteringEnabled ? sourceCodeFiltering : "none",
    maxLines: smartTruncate.enabled ? smartTruncate.maxLines : undefined,
    maxChars: truncate.enabled ? truncate.maxChars : undefined,
    store: runtime.store,
    markerGivesPath: !runtime.canFetchBack,
  });
  if (!compacted) return;
  const { text, ...stow } = compacted;
  return {
    content: [{ ...output, text }],
    details: { ...(event.details as object | undefined), stow },
    structuredContent: event.structuredContent,
  };
}

/** The note goes on the failed edit: in the system prompt, each change of settings would void the cache. */
export async function explainMismatch(
  runtime: Runtime,
  event: ToolResultEvent,
  ctx: ExtensionContext,
): Promise<ToolResultEventResult | undefined> {
  const error = textOf(event.content);
  if (!MISMATCH.test(error)) return;
  if (!(await withTranscript(runtime, ctx, (transcript) => transcript.wasReadCompacted(String(event.input.path)))))
    return;
  return { content: [{ type: "text", text: error + MISMATCH_NOTE }] };
}
