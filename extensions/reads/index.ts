import { messageOf } from "../errors.ts";
import { lazy } from "../lazy.ts";
import type { Runtime } from "../runtime.ts";

const handlers = lazy(() => import("./handlers.ts"));

/** Compacts whole-file reads if the user has turned that on, and explains an edit that fails because of it. */
export function registerReads(runtime: Runtime): void {
  runtime.pi.on("tool_result", async (event, ctx) => {
    const isRead = event.toolName === "read" && !event.isError;
    const isFailedEdit = event.toolName === "edit" && event.isError;
    const isOn = runtime.isOn("outputCompaction") && runtime.settings.outputCompaction.readCompaction.enabled;
    if (!(isRead || isFailedEdit) || !isOn || event.parentToolCallId || runtime.yieldsToOptimizer(ctx)) return;
    try {
      const { compactRead, explainMismatch } = await handlers();
      return await (isRead ? compactRead : explainMismatch)(runtime, event, ctx);
    } catch (error) {
      runtime.warnOnce(ctx, "compaction", `a read is left as it is, because compaction failed: ${messageOf(error)}`);
      return;
    }
  });
}
