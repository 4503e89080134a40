import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { PrunePlanner, PruneStats } from "../../lib/native.js";
import { supportsContextEdits } from "../pi-compat.ts";
import type { Runtime } from "../runtime.ts";
import { modelOf } from "./batch.ts";
import { plannerFor } from "./follower.ts";

export const whole = (value: number): string => Math.round(value).toLocaleString("en-US");
export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${whole(count)} ${count === 1 ? one : many}`;

const baselines = new WeakMap<Runtime, { since: string; planner: PrunePlanner }>();

/** A planner that stops at the entry `since`. It is kept, as the footer asks on every turn. */
function baseline(runtime: Runtime, ctx: ExtensionContext, since: string): PrunePlanner {
  const kept = baselines.get(runtime);
  if (kept?.since === since) return kept.planner;
  const planner = new runtime.addon.PrunePlanner(ctx.cwd);
  for (const entry of ctx.sessionManager.getBranch(since)) planner.push(JSON.stringify(entry));
  baselines.set(runtime, { since, planner });
  return planner;
}

/** The figures of the active branch at the current model's prices, counted after the entry `since`. */
export function figures(runtime: Runtime, ctx: ExtensionContext, since: string | undefined): PruneStats {
  const model = modelOf(runtime, ctx);
  const stats = plannerFor(runtime, ctx).stats(model);
  if (since === undefined) return stats;
  const { retiredTokens: _, ...earlier } = baseline(runtime, ctx, since).stats(model);
  for (const key of Object.keys(earlier) as (keyof typeof earlier)[])
    stats[key] = (stats[key] ?? 0) - (earlier[key] ?? 0);
  return stats;
}

/** Pruning's part of `/stow stats`. */
export function pruningStats(runtime: Runtime, ctx: ExtensionContext, since?: string): string {
  if (!supportsContextEdits(ctx)) return "Pruning: unavailable, as this pi has no context edits.";
  const stats = figures(runtime, ctx, since);
  if (!stats.retiredResults && !stats.unsentTokens) return "Pruning: nothing has been retired yet.";
  const { netDollars: net } = stats;
  const dollars = net === undefined ? "" : ` (${net < 0 ? "-" : ""}$${Math.abs(net).toFixed(2)})`;
  return [
    `Pruning retired ${counted(stats.retiredResults, "result")} in ${counted(stats.batches, "batch", "batches")}. ` +
      `The context is about ${whole(stats.retiredTokens)} tokens smaller.`,
    `In estimated tokens at the input price: ${whole(stats.savedTokens)} saved, less ${whole(stats.rewriteTokens)} ` +
      `for cache rewrites and ${whole(stats.fetchBackTokens)} for ${counted(stats.fetchBacks, "fetch-back")}.`,
    `Net saving: ${whole(stats.netTokens)}${dollars}.`,
  ].join("\n");
}
