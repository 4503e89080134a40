// What a user's pause does to the cache, by pi's own rule for warming it. A replay cannot wait for pi's timers.
import {
  type Api,
  CACHE_WARMING_MAX_IDLE_AGE_MS,
  evaluateCacheWarming,
  getCacheWarmingDelayMs,
  type Model,
} from "@earendil-works/pi-ai";

export interface CachingModel extends Pick<Model<Api>, "cost" | "promptCache"> {
  /** How long the provider keeps an unused cache. */
  cacheMinutes: number;
}

/** How often pi refreshes a prompt of `tokens`, each time for the price of a read, and whether it is lost even so. */
export function afterPause(
  model: CachingModel,
  pauseMs: number,
  tokens: number,
): { refreshes: number; isCold: boolean } {
  const lifetimeMs = model.cacheMinutes * 60_000;
  const intervalMs = getCacheWarmingDelayMs(lifetimeMs) ?? 0;
  const isWarmed = model.promptCache && evaluateCacheWarming(model as never, tokens, "idle").action === "warm";
  const refreshes = isWarmed ? Math.floor(Math.min(pauseMs, CACHE_WARMING_MAX_IDLE_AGE_MS) / intervalMs) : 0;
  return { refreshes, isCold: pauseMs > refreshes * intervalMs + lifetimeMs };
}
