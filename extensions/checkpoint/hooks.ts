// Asks the planner at each of pi's moments, and carries out what it says.
import { type AssistantMessage, isContextOverflow, isRetryableAssistantError } from "@earendil-works/pi-ai";
import type {
  AgentBeforeSettleEvent,
  BoundaryResult,
  CompactionResult,
  ExtensionContext,
  SessionBeforeCompactEvent,
  SessionTreeEvent,
} from "@earendil-works/pi-coding-agent";
import type { Checkpoint, Moment, Plan } from "../../lib/native.js";
import { withTranscript } from "../follower.ts";
import { repositoryOf } from "../repository.ts";
import type { Runtime } from "../runtime.ts";
import { applyCheckpoint, compactionOf } from "./apply.ts";
import { checkpointObstacle } from "./availability.ts";
import type { Message } from "./messages.ts";
import { lineFor } from "./notice.ts";
import { addAsides } from "./request.ts";
import { situationOf } from "./situation.ts";
import { showResultsToSummariser } from "./summariser.ts";

const WENT_BACK_ENTRY = "pi-stow.went-back";
const OVERFLOW_ENTRY = "pi-stow.overflow";
const DECLINED = "No checkpoint was made, as it would not make the context smaller.";
const REFUSED =
  "the provider refused the request after a checkpoint. It is sent again as one plain message, and if that is " +
  "answered, this model's later checkpoints have that shape.";

/** Undefined for a failure that no checkpoint can mend. */
function momentAfter({ addon }: Runtime, failed: AssistantMessage): Moment | undefined {
  const refusal = addon.refusalOf(failed.errorMessage ?? "");
  if (refusal === "bytes" || isContextOverflow(failed)) return "tooLarge";
  return refusal === "shape" || (!refusal && !isRetryableAssistantError(failed)) ? "refused" : undefined;
}

export class Checkpointer {
  readonly #runtime: Runtime;
  /** The words that ask for a note, until a request carries them. */
  #noteRequest: string | undefined;
  /** Whether the compaction under way is the model's summary. */
  #isSummarising = false;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** Takes the planner's step. Returns the checkpoint, if it made one. */
  async act(ctx: ExtensionContext, moment: Moment): Promise<Checkpoint | undefined> {
    const { checkpoint, noteRequest, isWishDeclined } = await this.#plan(ctx, moment);
    this.#noteRequest = noteRequest;
    if (isWishDeclined && ctx.hasUI) ctx.ui.notify(DECLINED, "info");
    if (!checkpoint || !applyCheckpoint(this.#runtime, ctx, checkpoint)) return undefined;
    if (checkpoint.trigger === "refused") this.#runtime.warnOnce(ctx, "refused", REFUSED);
    else if (ctx.hasUI) ctx.ui.notify(lineFor(checkpoint), "info");
    return checkpoint;
  }

  /** `messages` are about to be sent. */
  async addAsides(ctx: ExtensionContext, messages: Message[]): Promise<void> {
    const noteRequest = this.#noteRequest;
    this.#noteRequest = undefined;
    await addAsides(this.#runtime, ctx, messages, noteRequest);
  }

  /** pi knows the wordings of an overflow. The entry lets the transcript learn the window before pi's one retry. */
  afterFailure(failed: AssistantMessage): void {
    const isOverflow = isContextOverflow(failed) && !checkpointObstacle(this.#runtime);
    if (isOverflow) this.#runtime.pi.appendEntry(OVERFLOW_ENTRY, { version: 1 });
  }

  /** pi is about to end the task on a failed request. Has it sent again, if a checkpoint may mend it. */
  async mend(ctx: ExtensionContext, event: AgentBeforeSettleEvent): Promise<BoundaryResult | undefined> {
    const last = ctx.sessionManager.getBranch().findLast(({ type }) => type === "message");
    const failed = last?.type === "message" && last.message.role === "assistant" ? last.message : undefined;
    const moment = failed?.stopReason === "error" && momentAfter(this.#runtime, failed);
    const checkpoint = moment && (await this.act(ctx, moment));
    if (!last || !checkpoint) return undefined;
    // pi goes on only from a context that does not end in a reply.
    const omission = { type: "context_edit", targetId: last.id, replacement: null } as const;
    return { entries: checkpoint.firstKeptEntryId ? [...event.entries, omission] : event.entries, continue: true };
  }

  /** What we offer in place of a model's summary. pi itself tells the user of it. */
  async beforeCompaction(
    ctx: ExtensionContext,
    event: SessionBeforeCompactEvent,
  ): Promise<CompactionResult | undefined> {
    const checkpoint = event.reason === "manual" ? undefined : (await this.#plan(ctx, "compaction")).checkpoint;
    this.#isSummarising = !checkpoint;
    showResultsToSummariser(this.#runtime, ctx, event);
    return checkpoint && compactionOf(checkpoint);
  }

  async afterCompaction(ctx: ExtensionContext, hasFailed: boolean): Promise<void> {
    if (this.#isSummarising && hasFailed) await this.act(ctx, "failedSummary");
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

  async #plan(ctx: ExtensionContext, moment: Moment): Promise<Plan> {
    const runtime = this.#runtime;
    if (checkpointObstacle(runtime)) return {};
    const situation = situationOf(runtime, ctx);
    const plan = await withTranscript(runtime, ctx, async (transcript) => {
      // Git is asked only once a checkpoint is to be made.
      const draft = await transcript.plan(moment, situation);
      const repository = draft.checkpoint && (await repositoryOf(runtime, ctx));
      const checked = repository && (await transcript.plan(moment, { ...situation, repository }));
      return checked?.checkpoint ? checked : draft;
    });
    if (plan.warning) runtime.warnOnce(ctx, "context limit", plan.warning);
    return plan;
  }
}
