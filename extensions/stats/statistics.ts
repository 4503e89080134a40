// The savings on the current branch. They are derived from its entries, so a resume restores them.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { BranchStats } from "../../lib/native.js";
import { withTranscript } from "../follower.ts";
import { modelOf } from "../model.ts";
import type { Runtime } from "../runtime.ts";
import { billReport, compactionReport, footerText, pruningReport } from "./format.ts";

const CLEARED = "stow-stats-cleared";

export class Statistics {
  readonly #runtime: Runtime;
  #footer: string | undefined;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  async showInFooter(ctx: ExtensionContext): Promise<void> {
    const { ui } = ctx;
    const text = this.#isOn ? footerText(await this.#figures(ctx)) : undefined;
    if (text !== this.#footer) ui.setStatus("stow", text);
    this.#footer = text;
  }

  async report(ctx: ExtensionContext): Promise<string> {
    if (!this.#isOn) return "Statistics are off. They need enabled and outputCompaction.trackSavings.";
    const { compaction, pruning, bill } = await this.#figures(ctx);
    const parts = [compactionReport(compaction), pruningReport(pruning), billReport(bill)];
    return parts.filter(Boolean).join("\n\n");
  }

  clear(): void {
    this.#runtime.pi.appendEntry(CLEARED, { version: 1 });
  }

  get #isOn(): boolean {
    return this.#runtime.isOn() && this.#runtime.settings.outputCompaction.trackSavings;
  }

  #figures(ctx: ExtensionContext): Promise<BranchStats> {
    const model = modelOf(this.#runtime, ctx);
    return withTranscript(this.#runtime, ctx, (transcript) => transcript.stats(model));
  }
}
