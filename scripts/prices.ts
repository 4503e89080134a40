// Generates src/provider/catalogue.jsonl from the catalogue of the pi in node_modules: `node scripts/prices.ts`.
import { writeFileSync } from "node:fs";
import type { Api, Model } from "@earendil-works/pi-ai";
import { type BuiltinProvider, getBuiltinModels } from "@earendil-works/pi-ai/providers/all";

export const CATALOGUE = new URL("../src/provider/catalogue.jsonl", import.meta.url);

/** Those who sell their own models. The first to give a price for a model is believed. */
const MAKERS: BuiltinProvider[] = [
  "anthropic",
  "openai",
  "openai-codex",
  "google",
  "google-vertex",
  "xai",
  "deepseek",
  "moonshotai",
  "kimi-coding",
  "zai",
  "minimax",
  "meta",
  "mistral",
  "xiaomi",
];
/** Makers drop models that old sessions still name, and Qwen's lists no prices. A reseller has these, as `maker/id`. */
const RESOLD = /^(?:anthropic|openai|google|qwen)\/([^:]+)$/;

const modelsOf = (provider: BuiltinProvider): Model<Api>[] => getBuiltinModels(provider);

/** One line for each model that has a price, sorted by id. */
export function catalogue(): string {
  const resold = modelsOf("openrouter").flatMap((model) => {
    const id = RESOLD.exec(model.id)?.[1];
    return id ? { ...model, id } : [];
  });
  const lines = new Map<string, string>();
  for (const { id, provider, cost, contextWindow, promptCache } of [...MAKERS.flatMap(modelsOf), ...resold]) {
    // Resellers write `4.5` for `4-5`.
    const key = id.toLowerCase().replaceAll(".", "-");
    if (cost.input <= 0 || lines.has(key)) continue;
    const listing = { id, provider, cost, contextWindow, cacheLifetimeSeconds: promptCache?.short };
    lines.set(key, `${JSON.stringify(listing)}\n`);
  }
  return [...lines.values()].sort().join("");
}

if (process.argv[1] === import.meta.filename) writeFileSync(CATALOGUE, catalogue());
