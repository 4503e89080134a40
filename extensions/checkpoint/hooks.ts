// Asks the planner at each of pi's moments, and carries out what it says.
import type { AssistantMessage } from "@earendil-works/pi-ai";
import type {
  BoundaryResult,
  CompactionResult,
  ExtensionContext,
  SessionBeforeCompactEvent,
  SessionTreeEvent,
  TurnEndEvent,
} from "@earendil-works/pi-coding-agent";
import type { Checkpoint, Moment, Plan } from "../../lib/native.js";
import { withTranscript } from "../follower.ts";
import type { Runtime } from "../runtime.ts";
import { textOf } from "../tool-kit.ts";
import { applyCheckpoint, checkpointDrafts, compactionOf, sendPictures } from "./apply.ts";
import { checkpointObstacle } from "./availability.ts";
import { cue } from "./cues.ts";
import { announce, isApplied } from "./notice.ts";
import { situationOf } from "./situation.ts";
import { showResultsToSummariser } from "./summariser.ts";

const WENT_BACK_ENTRY = "pi-stow.went-back";

export class Checkpointer {
  readonly #runtime: Runtime;
  /** pi redraws the chat after a compaction, so the line about one waits until then. */
  #unannounced: Checkpoint | undefined;
  /** Whether the compaction under way is the model's summary. */
  #isSummarising = false;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** Restarts the agent if this reply, which has no call, is only the note that we asked for. Says whether it did. */
  async goOnAfterNote(ctx: ExtensionContext, reply: AssistantMessage): Promise<boolean> {
    const text = textOf(reply.content);
    const hasStalled = await withTranscript(this.#runtime, ctx, (transcript) => transcript.wouldStall(text));
    if (hasStalled) this.#goOn();
    return hasStalled;
  }

  /** Restarts the agent if the provider refused the request for its images, and a checkpoint will mend that. */
  async goOnAfterError(ctx: ExtensionContext): Promise<void> {
    const { checkpoint } = await this.#plan(ctx, "beforeRequest");
    if (checkpoint?.trigger === "heavy images") this.#goOn();
  }

  /** A turn has ended, and another request follows. */
  async afterTurn(ctx: ExtensionContext, event: TurnEndEvent): Promise<BoundaryResult | undefined> {
    // Another extension is changing the context just now, and the transcript does not show that yet.
    if (event.entries.some(({ type }) => type === "compaction" || type === "context_edit")) return undefined;
    const { asksForNote, checkpoint } = await this.#plan(ctx, "beforeRequest");
    if (asksForNote) {
      return { entries: [...event.entries, { type: "custom_message", ...cue(this.#runtime, "noteRequest") }] };
    }
    if (!checkpoint) return undefined;
    this.#unannounced = checkpoint;
    return { entries: [...event.entries, ...checkpointDrafts(this.#runtime, ctx, checkpoint)] };
  }

  /** A request follows that no turn's end has planned for. If it needs a note first, the next turn's end asks. */
  async beforeRequest(ctx: ExtensionContext, isPrompt: boolean): Promise<void> {
    await this.#applyPlan(ctx, isPrompt ? "prompt" : "beforeRequest");
  }

  /** What we offer in place of a model's summary. */
  async beforeCompaction(
    ctx: ExtensionContext,
    event: SessionBeforeCompactEvent,
  ): Promise<CompactionResult | undefined> {
    const checkpoint = event.reason === "manual" ? undefined : (await this.#plan(ctx, "compaction")).checkpoint;
    this.#unannounced = checkpoint;
    this.#isSummarising = !checkpoint;
    showResultsToSummariser(this.#runtime, ctx, event);
    return checkpoint && compactionOf(checkpoint);
  }

  afterCompaction(ctx: ExtensionContext): void {
    const offered = this.#unannounced;
    if (offered && isApplied(ctx, offered)) sendPictures(this.#runtime, ctx, offered);
    this.#isSummarising = false;
  }

  async afterFailedCompaction(ctx: ExtensionContext, wasAborted: boolean): Promise<void> {
    if (this.#isSummarising && !wasAborted) await this.#applyPlan(ctx, "failedSummary");
    this.#isSummarising = false;
  }

  /** Records it if the user has gone back to before a checkpoint, or the next prompt would make the same one again. */
  afterTreeMove({ sessionManager }: ExtensionContext, { oldLeafId }: SessionTreeEvent): void {
    if (!oldLeafId || checkpointObstacle(this.#runtime)) return;
    const branch = sessionManager.getBranch();
    const left = sessionManager.getBranch(oldLeafId);
    const parting = left.findIndex((entry, index) => entry.id !== branch[index]?.id);
    const undoesCompaction = parting >= 0 && left.slice(parting).some(({ type }) => type === "compaction");
    const hasItsOwn = branch.slice(parting).some(({ type }) => type === "compaction");
    // At the very start there is no work to keep in view.
    const hasWork = branch.some((entry) => entry.type === "message" && entry.message.role === "assistant");
    if (undoesCompaction && !hasItsOwn && hasWork) this.#runtime.pi.appendEntry(WENT_BACK_ENTRY, { version: 1 });
  }

  announce(ctx: ExtensionContext): void {
    if (this.#unannounced) announce(ctx, this.#unannounced);
    this.#unannounced = undefined;
  }

  /** As a steering message it comes before any follow-up that the user has queued for after the task. */
  #goOn(): void {
    this.#runtime.pi.sendMessage(cue(this.#runtime, "goOn"), { deliverAs: "steer" });
  }

  async #applyPlan(ctx: ExtensionContext, moment: Moment): Promise<void> {
    const { checkpoint } = await this.#plan(ctx, moment);
    if (checkpoint && applyCheckpoint(this.#runtime, ctx, checkpoint)) announce(ctx, checkpoint);
  }

  async #plan(ctx: ExtensionContext, moment: Moment): Promise<Plan> {
    if (checkpointObstacle(this.#runtime)) return { asksForNote: false };
    const situation = situationOf(this.#runtime, ctx);
    const plan = await withTranscript(this.#runtime, ctx, (transcript) => transcript.plan(moment, situation));
    if (plan.warning) this.#runtime.warnOnce(ctx, "context limit", plan.warning);
    return plan;
  }
}
