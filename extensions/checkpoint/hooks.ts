// Asks the planner at each of pi's moments, and carries out what it says.
import type {
  BoundaryResult,
  CompactionResult,
  ExtensionContext,
  SessionBeforeCompactEvent,
  TurnEndEvent,
} from "@earendil-works/pi-coding-agent";
import type { Checkpoint, Moment, Plan } from "../../lib/native.js";
import { withTranscript } from "../follower.ts";
import type { Runtime } from "../runtime.ts";
import { checkpointObstacle } from "./availability.ts";
import { announce, applyCheckpoint, checkpointDraft, compactionOf } from "./checkpoint.ts";
import { situationOf } from "./situation.ts";
import { showResultsToSummariser } from "./summariser.ts";

export class Pruner {
  readonly #runtime: Runtime;
  readonly #hasRival: () => boolean;
  /** pi redraws the chat after a compaction, so the line about one waits until then. */
  #unannounced: Checkpoint | undefined;
  #isSummarising = false;

  constructor(runtime: Runtime, hasRival: () => boolean) {
    this.#hasRival = hasRival;
    this.#runtime = runtime;
  }

  async afterTurn(ctx: ExtensionContext, event: TurnEndEvent): Promise<BoundaryResult | undefined> {
    if (checkpointObstacle(this.#runtime) || event.entries.some((draft) => draft.type === "compaction")) return;
    const continues = event.outcome === "completed" && event.toolResults.length > 0;
    const { checkpoint } = await this.#plan(ctx, continues ? "beforeRequest" : "idle");
    this.#unannounced ??= checkpoint;
    const drafts = checkpoint && [checkpointDraft(checkpoint)];
    return drafts && { entries: [...event.entries, ...drafts] };
  }

  async beforeRequest(ctx: ExtensionContext, isPrompt: boolean): Promise<void> {
    if (checkpointObstacle(this.#runtime)) return;
    const { checkpoint } = await this.#plan(ctx, isPrompt ? "prompt" : "beforeRequest");
    if (checkpoint && applyCheckpoint(ctx, checkpoint)) announce(ctx, checkpoint);
  }

  /** What we offer in place of a model's summary. */
  async beforeCompaction(
    ctx: ExtensionContext,
    event: SessionBeforeCompactEvent,
  ): Promise<CompactionResult | undefined> {
    const isAutomatic = event.reason !== "manual";
    const checkpoint = isAutomatic ? await this.#standIn(ctx, "compaction") : undefined;
    [this.#unannounced, this.#isSummarising] = [checkpoint, !checkpoint];
    showResultsToSummariser(this.#runtime, ctx, event);
    return checkpoint && compactionOf(checkpoint);
  }

  /** `needsStandIn` is for a summary that pi's model failed to write. */
  async afterCompaction(ctx: ExtensionContext, needsStandIn: boolean): Promise<void> {
    const checkpoint = needsStandIn && this.#isSummarising ? await this.#standIn(ctx, "failedSummary") : undefined;
    this.#isSummarising = false;
    if (checkpoint && applyCheckpoint(ctx, checkpoint)) announce(ctx, checkpoint);
  }

  announce(ctx: ExtensionContext): void {
    if (this.#unannounced) announce(ctx, this.#unannounced);
    this.#unannounced = undefined;
  }

  async #standIn(ctx: ExtensionContext, moment: Moment): Promise<Checkpoint | undefined> {
    if (checkpointObstacle(this.#runtime)) return undefined;
    return (await this.#plan(ctx, moment)).checkpoint;
  }

  #plan(ctx: ExtensionContext, moment: Moment): Promise<Plan> {
    const situation = { ...situationOf(this.#runtime, ctx), mayHaveRival: this.#hasRival() };
    return withTranscript(this.#runtime, ctx, (transcript) => transcript.plan(moment, situation));
  }
}
