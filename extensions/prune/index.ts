import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../errors.ts";
import { lazy } from "../lazy.ts";
import { supportsContextEdits } from "../pi-compat.ts";
import type { Runtime } from "../runtime.ts";

const hooks = lazy(() => import("./hooks.ts"));

/** Why nothing can be retired now, if that is so. */
export function obstacle(runtime: Runtime, ctx: ExtensionContext): string | undefined {
  if (!supportsContextEdits(ctx)) return "Pruning is unavailable, as this pi has no context edits.";
  if (!runtime.isOn("pruning")) return "Pruning is off.";
  if (!runtime.canFetchBack) return "Pruning needs pi-stow's history_get among the active tools, as the way back.";
  return undefined;
}

export function registerPruning(runtime: Runtime): void {
  let hasFailed = false;
  let isRequestPlanned = false;

  async function attempt<Result>(ctx: ExtensionContext, work: () => Promise<Result>): Promise<Result | undefined> {
    if (hasFailed || obstacle(runtime, ctx)) return undefined;
    try {
      return await work();
    } catch (error) {
      hasFailed = true;
      runtime.warnOnce(ctx, "pruning", `pruning stopped, and the context stays as it is: ${messageOf(error)}`);
      return undefined;
    }
  }

  runtime.pi.on("turn_end", (event, ctx) => {
    isRequestPlanned = event.toolResults.length > 0;
    return attempt(ctx, async () => (await hooks()).afterTurn(runtime, ctx, event));
  });

  // A pause, a model change and a compaction all come after the last turn's end.
  const replan = (): void => {
    isRequestPlanned = false;
  };
  runtime.pi.on("agent_start", replan);
  runtime.pi.on("session_compact", replan);
  runtime.pi.on("model_select", replan);
  runtime.pi.on("turn_start", async (_event, ctx) => {
    if (!isRequestPlanned) await attempt(ctx, async () => (await hooks()).beforeRequest(runtime, ctx));
  });
}
