// What pi knows of the model that answers, in the addon's terms.
import type { Api, Model } from "@earendil-works/pi-ai";
import { type ExtensionContext, readStoredCredential } from "@earendil-works/pi-coding-agent";
import type { ModelEntry } from "../lib/native.js";
import { isVirtualModel } from "./pi-internals.ts";
import type { Runtime } from "./runtime.ts";

/** A virtual model only routes, so the physical one that answered last stands for it, as it does in pi. */
function answering({ model, modelRegistry, sessionManager }: ExtensionContext): Model<Api> | undefined {
  if (!model || !isVirtualModel(model)) return model;
  for (const entry of sessionManager.getBranch().reverse()) {
    const reply = entry.type === "message" && entry.message.role === "assistant" ? entry.message : undefined;
    const physical = reply && modelRegistry.find(reply.provider, reply.model);
    if (physical && !isVirtualModel(physical)) return physical;
  }
  return undefined;
}

export function modelOf(runtime: Runtime, ctx: ExtensionContext): ModelEntry {
  const model = answering(ctx);
  return model ? entryOf(runtime, ctx, model) : { id: "" };
}

export function entryOf({ pi }: Runtime, ctx: ExtensionContext, model: Model<Api>): ModelEntry {
  // As in pi, a provider's `env` in auth.json comes before the process's.
  const credential = readStoredCredential(model.provider);
  const stored = credential?.type === "api_key" ? credential.env?.PI_CACHE_RETENTION : undefined;
  const supports = (feature: string): boolean => Reflect.get(model.compat ?? {}, feature) === true;
  const takesPromptChanges = supports("supportsMidConvoSystemMessages");
  const settings = pi.getSettings().compaction ?? {};
  const overrides = settings.modelOverrides?.[`${ctx.model?.provider}/${ctx.model?.id}`];
  return {
    id: model.id,
    cost: model.cost,
    longRetention: (stored || process.env.PI_CACHE_RETENTION) === "long",
    promptCache: model.promptCache,
    cacheWarming: pi.getSettings().cacheWarming,
    contextWindow: model.contextWindow,
    reserveTokens: overrides?.reserveTokens ?? settings.reserveTokens,
    takesPromptChanges,
    takesToolChanges: takesPromptChanges && supports("supportsMidConvoToolChanges"),
  };
}
