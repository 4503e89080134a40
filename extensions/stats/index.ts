import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../errors.ts";
import { lazy } from "../lazy.ts";
import type { Runtime } from "../runtime.ts";
import type { Statistics } from "./statistics.ts";

export interface Stats {
  load(): Promise<Statistics>;
  refreshFooter(ctx: ExtensionContext): Promise<void>;
}

/** Keeps the footer's figure current. */
export function registerStats(runtime: Runtime): Stats {
  const load = lazy(async () => new (await import("./statistics.ts")).Statistics(runtime));

  async function refreshFooter(ctx: ExtensionContext): Promise<void> {
    try {
      if (ctx.hasUI) await (await load()).showInFooter(ctx);
    } catch (error) {
      runtime.warnOnce(ctx, "statistics", `the statistics are unavailable (${messageOf(error)}).`);
    }
  }

  const { pi } = runtime;
  // Not awaited: a long session is read while the user types.
  pi.on("session_start", (_event, ctx) => {
    if (ctx.hasUI && ctx.sessionManager.getEntries().some(({ type }) => type === "message")) void refreshFooter(ctx);
  });
  // Not `turn_end`: any handler for it stops pi's warming of an idle cache.
  pi.on("turn_start", (_event, ctx) => refreshFooter(ctx));
  pi.on("session_compact", (_event, ctx) => refreshFooter(ctx));
  pi.on("agent_end", (_event, ctx) => refreshFooter(ctx));
  pi.on("session_tree", (_event, ctx) => refreshFooter(ctx));
  return { load, refreshFooter };
}
