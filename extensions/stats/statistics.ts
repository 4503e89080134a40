// The savings on the current branch. They are derived from its entries, so a resume restores them.
import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { lazy } from "../lazy.ts";
import type { Runtime } from "../runtime.ts";
import { compactionReport, footerText } from "./format.ts";
import { Tally } from "./tally.ts";

const pruning = lazy(() => import("../prune/stats.ts"));

const CLEARED = "stow-stats-cleared";

export class Statistics {
  readonly #runtime: Runtime;
  #tally = new Tally();
  #countedLeaf: string | null = null;
  #footer: string | undefined;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  showInFooter(ctx: ExtensionContext): void {
    const text = this.#isOn ? footerText(this.#catchUp(ctx).saved) : undefined;
    if (text !== this.#footer) ctx.ui.setStatus("stow", text);
    this.#footer = text;
  }

  async report(ctx: ExtensionContext): Promise<string> {
    if (!this.#isOn) return "Statistics are off. They need enabled and outputCompaction.trackSavings.";
    const branch = ctx.sessionManager.getBranch();
    const cleared = branch.findLast((entry) => entry.type === "custom" && entry.customType === CLEARED);
    const { pruningStats } = await pruning();
    return `${compactionReport(this.#catchUp(ctx))}\n\n${pruningStats(this.#runtime, ctx, cleared?.id)}`;
  }

  clear(): void {
    this.#runtime.pi.appendEntry(CLEARED, { version: 1 });
  }

  get #isOn(): boolean {
    return this.#runtime.isOn() && this.#runtime.settings.outputCompaction.trackSavings;
  }

  /** Visits only the entries since the last call, unless the user has moved to another branch. */
  #catchUp({ sessionManager }: ExtensionContext): Tally {
    const fresh = new Set<SessionEntry>();
    let entry = sessionManager.getLeafEntry();
    while (entry && entry.id !== this.#countedLeaf && !fresh.has(entry)) {
      if (entry.type === "custom" && entry.customType === CLEARED) break;
      fresh.add(entry);
      entry = entry.parentId ? sessionManager.getEntry(entry.parentId) : undefined;
    }
    if (entry?.id !== this.#countedLeaf) this.#tally = new Tally();
    for (const next of [...fresh].reverse()) this.#tally.add(next);
    this.#countedLeaf = sessionManager.getLeafId();
    return this.#tally;
  }
}
