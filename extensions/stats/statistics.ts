// The bill of the current branch. It is derived from the branch's entries, so a resume restores it.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { BranchStats, ModelEntry } from "../../lib/native.js";
import { withTranscript } from "../follower.ts";
import { entryOf } from "../model.ts";
import type { Runtime } from "../runtime.ts";
import { billReport, compactionReport, footerText } from "./format.ts";

const CLEARED = "stow-stats-cleared";

/** pi's entry for each model that has answered on the branch. */
function modelsOnBranch(runtime: Runtime, ctx: ExtensionContext): ModelEntry[] {
  const providers = new Map<string, string>();
  for (const entry of ctx.sessionManager.getBranch()) {
    if (entry.type !== "message" || entry.message.role !== "assistant") continue;
    if (!providers.has(entry.message.model)) providers.set(entry.message.model, entry.message.provider);
  }
  return [...providers].flatMap(([id, provider]) => {
    const model = ctx.modelRegistry.find(provider, id);
    return model ? entryOf(runtime, ctx, model) : [];
  });
}

export class Statistics {
  readonly #runtime: Runtime;
  #footer: string | undefined;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  async showInFooter(ctx: ExtensionContext): Promise<void> {
    const { ui } = ctx;
    const isSubscription = ctx.model !== undefined && ctx.modelRegistry.isUsingOAuth(ctx.model);
    const text = this.#isOn ? footerText((await this.#figures(ctx)).bill, isSubscription) : undefined;
    if (text !== this.#footer) ui.setStatus("stow", text);
    this.#footer = text;
  }

  /** The text of `/stow stats`. */
  async report(ctx: ExtensionContext): Promise<string> {
    if (!this.#isOn) return "Statistics are off. They need enabled and outputCompaction.trackSavings.";
    const { bill, compaction } = await this.#figures(ctx);
    // pi may have warmed the cache since the footer was drawn.
    if (ctx.hasUI) await this.showInFooter(ctx);
    return `${billReport(bill)}\n\n${compactionReport(compaction)}`;
  }

  /** Counts from zero again. */
  clear(): void {
    this.#runtime.pi.appendEntry(CLEARED, { version: 1 });
  }

  get #isOn(): boolean {
    return this.#runtime.isOn() && this.#runtime.settings.outputCompaction.trackSavings;
  }

  #figures(ctx: ExtensionContext): Promise<BranchStats> {
    const models = modelsOnBranch(this.#runtime, ctx);
    return withTranscript(this.#runtime, ctx, (transcript) => transcript.stats(models));
  }
}
