import type { ExtensionContext, ToolResultEvent, ToolResultEventResult } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../errors.ts";
import { lazy } from "../lazy.ts";
import { onFinalResult } from "../pi-internals.ts";
import type { Runtime } from "../runtime.ts";

const handlers = lazy(() => import("./handlers.ts"));

async function handle(
  runtime: Runtime,
  event: ToolResultEvent,
  ctx: ExtensionContext,
): Promise<ToolResultEventResult | undefined> {
  const isOn = runtime.isOn("outputCompaction") && runtime.settings.outputCompaction.readCompaction.enabled;
  if (!isOn || event.parentToolCallId) return;
  const kind = runtime.addon.toolKind(event.toolName);
  const isRead = kind === "read" && !event.isError;
  const isFailedEdit = kind === "edit" && event.isError;
  if (!(isRead || isFailedEdit) || runtime.yieldsToOptimizer(ctx)) return;
  try {
    const { compactRead, explainMismatch } = await handlers();
    return await (isRead ? compactRead : explainMismatch)(runtime, event, ctx);
  } catch (error) {
    runtime.warnOnce(ctx, "compaction", `a read is left as it is, because compaction failed: ${messageOf(error)}`);
    return;
  }
}

/** Compacts whole-file reads if the user has turned that on, and explains an edit that fails because of it. */
export function registerReads(runtime: Runtime): void {
  onFinalResult(runtime.pi, (event, ctx) => handle(runtime, event, ctx));
}
