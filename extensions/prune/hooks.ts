import type { BoundaryResult, ExtensionContext, TurnEndEvent } from "@earendil-works/pi-coding-agent";
import type { Runtime } from "../runtime.ts";
import { applyNow, draftsOf, plan } from "./batch.ts";

export function afterTurn(runtime: Runtime, ctx: ExtensionContext, event: TurnEndEvent): BoundaryResult | undefined {
  if (event.entries.some((draft) => draft.type === "compaction")) return undefined;
  const spared = event.entries.flatMap((draft) => (draft.type === "context_edit" ? [draft.targetId] : []));
  const continues = event.outcome === "completed" && event.toolResults.length > 0;
  const batch = plan(runtime, ctx, continues ? "beforeRequest" : "idle", spared);
  return batch && { entries: [...event.entries, ...draftsOf(batch)] };
}

export function beforeRequest(runtime: Runtime, ctx: ExtensionContext): void {
  const batch = plan(runtime, ctx, "beforeRequest");
  if (batch) applyNow(runtime, ctx, batch);
}
