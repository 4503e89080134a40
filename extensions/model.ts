// What pi knows of the model that answers, in the addon's terms.
import type { Api, Model } from "@earendil-works/pi-ai";
import { type ExtensionContext, readStoredCredential } from "@earendil-works/pi-coding-agent";
import type { ModelEntry } from "../lib/native.js";
import { hasLongRetention } from "../lib/retention.ts";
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
  const supports = (feature: string): boolean => Reflect.get(model.compat ?? {}, feature) === true;
  const takesPromptChanges = supports("supportsMidConvoSystemMessages");
  const settings = pi.getSettings().compaction ?? {};
  const overrides = settings.modelOverrides?.[`${ctx.model?.provider}/${ctx.model?.id}`];
  return {
    id: model.id,
    cost: model.cost,
    longRetention: hasLongRetention(model, readStoredCredential(model.provider)),
    promptCache: model.promptCache,
    cacheWarming: pi.getSettings().cacheWarming,
    contextWindow: model.contextWindow,
    reserveTokens: overrides?.reserveTokens ?? settings.reserveTokens,
    takesPromptChanges,
    takesToolChanges: takesPromptChanges && supports("supportsMidConvoToolChanges"),
  };
}
