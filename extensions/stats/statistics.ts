// The savings on the current branch. They are derived from its entries, so a resume restores them.
import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { lazy } from "../lazy.ts";
import { supportsContextEdits } from "../pi-compat.ts";
import type { Runtime } from "../runtime.ts";
import { compactionReport, footerText } from "./format.ts";
import { Tally } from "./tally.ts";

const pruning = lazy(() => import("../prune/stats.ts"));

const CLEARED = "stow-stats-cleared";

const isClearing = (entry: SessionEntry): boolean => entry.type === "custom" && entry.customType === CLEARED;

export class Statistics {
  readonly #runtime: Runtime;
  #tally = new Tally();
  #countedLeaf: string | null = null;
  #footer: string | undefined;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  async showInFooter(ctx: ExtensionContext): Promise<void> {
    const text = this.#isOn ? await this.#summary(ctx) : undefined;
    if (text !== this.#footer) ctx.ui.setStatus("stow", text);
    this.#footer = text;
  }

  async report(ctx: ExtensionContext): Promise<string> {
    if (!this.#isOn) return "Statistics are off. They need enabled and outputCompaction.trackSavings.";
    const { pruningStats } = await pruning();
    const tally = this.#catchUp(ctx);
    return `${compactionReport(tally)}\n\n${pruningStats(this.#runtime, ctx, tally.since)}`;
  }

  clear(): void {
    this.#runtime.pi.appendEntry(CLEARED, { version: 1 });
  }

  get #isOn(): boolean {
    return this.#runtime.isOn() && this.#runtime.settings.outputCompaction.trackSavings;
  }

  async #summary(ctx: ExtensionContext): Promise<string | undefined> {
    const { saved, since, hasContextEdits } = this.#catchUp(ctx);
    // Results retired before a clearing go on saving after it.
    const mayHavePruned = supportsContextEdits(ctx) && (hasContextEdits || since !== undefined);
    return footerText(saved, mayHavePruned ? (await pruning()).figures(this.#runtime, ctx, since).netTokens : 0);
  }

  /** Visits only the entries since the last call, unless the user has moved to another branch. */
  #catchUp({ sessionManager }: ExtensionContext): Tally {
    const fresh = new Set<SessionEntry>();
    let entry = sessionManager.getLeafEntry();
    while (entry && entry.id !== this.#countedLeaf && !isClearing(entry) && !fresh.has(entry)) {
      fresh.add(entry);
      entry = entry.parentId ? sessionManager.getEntry(entry.parentId) : undefined;
    }
    if (entry?.id !== this.#countedLeaf) this.#tally = new Tally(entry && isClearing(entry) ? entry.id : undefined);
    for (const next of [...fresh].reverse()) this.#tally.add(next);
    this.#countedLeaf = sessionManager.getLeafId();
    return this.#tally;
  }
}
