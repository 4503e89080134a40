import { tmpdir } from "node:os";
import type { ExtensionContext, ToolResultEvent, ToolResultEventResult } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../lib/settings/schema.ts";
import { messageOf } from "../errors.ts";
import type { Runtime } from "../runtime.ts";
import { RawAdvice } from "./advice.ts";
import { filterFolders } from "./filters.ts";
import { outputOf, SHELLS } from "./tools.ts";

async function compactResult(
  runtime: Runtime,
  advice: RawAdvice,
  event: ToolResultEvent,
  ctx: ExtensionContext,
): Promise<ToolResultEventResult | undefined> {
  const filteredByRtk = runtime.rewrittenCalls.delete(event.toolCallId);
  const isShell = SHELLS.has(event.toolName);
  if (event.parentToolCallId || !runtime.isOn("outputCompaction")) return;
  const output = outputOf(runtime, event);
  const details = event.details ?? {};
  // Our record goes into the details, and another extension's tool may have none that can take it.
  if (!output || !isRecord(details) || "stow" in details || runtime.yieldsToOptimizer(ctx)) return;

  let [tellsOfRaw, isCut] = [false, false];
  try {
    tellsOfRaw = isShell && (await advice.take(ctx));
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
      filteredByRtk,
      tempDir: output.mayHaveFile ? tmpdir() : undefined,
      markerGivesPath: !runtime.canFetchBack,
      filters: filterFolders(runtime, ctx),
      tellsOfRaw,
    });
    for (const warning of warnings) runtime.warnOnce(ctx, warning, `a filter is left out: ${warning}`);
    isCut = stow.handle !== undefined;
    if (!stow.stages.length) return;
    return {
      content: [{ type: "text", text }, ...output.rest],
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
function settleStream(runtime: Runtime, partial: { content?: { text?: string }[] } | undefined): void {
  const { stripAnsi, collapseProgress } = runtime.settings.outputCompaction;
  if (!runtime.isOn("outputCompaction") || !stripAnsi || !collapseProgress) return;
  for (const block of partial?.content ?? []) {
    if (block.text) block.text = runtime.addon.settleOutput(block.text);
  }
}

export function registerCompaction(runtime: Runtime): void {
  const advice = new RawAdvice(runtime);
  runtime.pi.on("tool_result", (event, ctx) => compactResult(runtime, advice, event, ctx));
  runtime.pi.on("tool_execution_update", (event) => {
    if (SHELLS.has(event.toolName) && !event.parentToolCallId) settleStream(runtime, event.partialResult);
  });
}
