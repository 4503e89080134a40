import { tmpdir } from "node:os";
import type { ExtensionContext, ToolResultEvent, ToolResultEventResult } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../lib/settings/schema.ts";
import { messageOf } from "../errors.ts";
import { onFinalResult, WITHOUT_RESULT_ORDER } from "../pi-internals.ts";
import type { Runtime } from "../runtime.ts";
import { RawAdvice } from "./advice.ts";
import { filterFolders } from "./filters.ts";
import { ExactScripts } from "./scripts.ts";
import { outputOf } from "./tools.ts";

async function compactResult(
  runtime: Runtime,
  advice: RawAdvice,
  event: ToolResultEvent,
  ctx: ExtensionContext,
  isShared: boolean,
): Promise<ToolResultEventResult | undefined> {
  const filteredByRtk = runtime.rewrittenCalls.delete(event.toolCallId);
  if (!runtime.isOn("outputCompaction")) return;
  const output = outputOf(runtime, event);
  const details = event.details ?? {};
  // Our record goes into the details, and another extension's tool may have none that can take it.
  if (!output || !isRecord(details) || "stow" in details || runtime.yieldsToOptimizer(ctx)) return;

  let tellsOfRaw = false;
  let isCut = false;
  try {
    tellsOfRaw = runtime.addon.toolKind(event.toolName) === "shell" && (await advice.take(ctx));
    // Not tied to the abort signal: an aborted command's output still enters the context.
    const {
      text,
      warnings = [],
      ...stow
    } = await runtime.addon.compact({
      text: output.text,
      tool: event.toolName,
      command: typeof event.input.command === "string" ? event.input.command : undefined,
      store: runtime.store,
      settings: runtime.settings.outputCompaction,
      hasFailed: event.isError,
      filteredByRtk,
      // pi's file of the whole output has passed no other extension, and may hold what one hides.
      tempDir: output.mayHaveFile && !isShared ? tmpdir() : undefined,
      markerGivesPath: !runtime.canFetchBack,
      filters: filterFolders(runtime, ctx),
      tellsOfRaw,
    });
    for (const warning of warnings) runtime.warnOnce(ctx, warning, `a filter is left out: ${warning}`);
    isCut = stow.handle !== undefined;
    if (!stow.stages.length) return;
    return {
      content: [...output.above, { type: "text", text }, ...output.below],
      details: { ...details, stow: tellsOfRaw && isCut ? { ...stow, toldOfRaw: true } : stow },
      structuredContent: event.structuredContent,
    };
  } catch (error) {
    runtime.warnOnce(ctx, "compaction", `output is left as it is, because compaction failed: ${messageOf(error)}`);
    return;
  } finally {
    if (tellsOfRaw && !isCut) advice.giveBack();
  }
}

/** pi's TUI drops `\r`, which strings every state of a progress bar together, and RPC clients get raw escapes. */
function settleStream(runtime: Runtime, tool: string, partial: { content?: { text?: string }[] } | undefined): void {
  const { stripAnsi, collapseProgress } = runtime.settings.outputCompaction;
  if (!runtime.isOn("outputCompaction") || !stripAnsi || !collapseProgress) return;
  if (runtime.addon.toolKind(tool) !== "shell") return;
  for (const block of partial?.content ?? []) {
    if (block.text) block.text = runtime.addon.settleOutput(block.text);
  }
}

/** Compacts the results that reach the model, and tidies a command's output while it streams. */
export function registerCompaction(runtime: Runtime): void {
  const advice = new RawAdvice(runtime);
  const exactScripts = new ExactScripts(runtime);
  onFinalResult(
    runtime.pi,
    (event, ctx, isShared) => {
      // A program reads the result of a call that it made, so that stays as it is.
      if (event.parentToolCallId === undefined) {
        return exactScripts.take(event.toolCallId) ? undefined : compactResult(runtime, advice, event, ctx, isShared);
      }
      runtime.rewrittenCalls.delete(event.toolCallId);
      if (runtime.isOn("outputCompaction")) exactScripts.note(event.parentToolCallId, event, ctx.cwd);
      return undefined;
    },
    (ctx) => runtime.isOn("outputCompaction") && runtime.warnOnce(ctx, "results", WITHOUT_RESULT_ORDER),
  );
  runtime.pi.on("tool_execution_update", (event) => {
    if (!event.parentToolCallId) settleStream(runtime, event.toolName, event.partialResult);
  });
}
