// Wires pi's events to the checkpointer, which is loaded on first use.
import type { ContextEvent, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../errors.ts";
import { lazy } from "../lazy.ts";
import { hasOtherCompactor, missingInternals, offerCompaction } from "../pi-internals.ts";
import type { Runtime } from "../runtime.ts";
import type { Toolbox } from "../toolbox.ts";
import { mayHaveRival } from "./availability.ts";
import type { Checkpointer } from "./hooks.ts";
import { offerNoteTool } from "./note-tool.ts";

const reasoning = lazy(() => import("./reasoning.ts"));
const request = lazy(() => import("./request.ts"));

const RELAYED_ENTRY = "pi-stow.relayed";
/** Enough to know the message again. */
const RELAYED_CHARS = 60;

/** Runs `work` so that a failure gives one warning and leaves the context as it is. */
type Attempt = <Result>(
  ctx: ExtensionContext,
  work: (checkpointer: Checkpointer) => Result | Promise<Result>,
) => Promise<Result | undefined>;

function attemptsOf(runtime: Runtime): Attempt {
  const load = lazy(async () => new (await import("./hooks.ts")).Checkpointer(runtime));
  /** After a failure, checkpoints wait for other settings. */
  let failedWith: Runtime["settings"] | undefined;
  return async (ctx, work) => {
    if (failedWith === runtime.settings || !runtime.isOn()) return undefined;
    try {
      return await work(await load());
    } catch (error) {
      failedWith = runtime.settings;
      runtime.warnOnce(ctx, "pruning", `checkpoints stopped, and the context stays as it is: ${messageOf(error)}`);
      return undefined;
    }
  };
}

const hasSignedThinking = ({ messages }: ContextEvent): boolean =>
  messages.some(
    (message) =>
      message.role === "assistant" &&
      message.content?.some((block) => block.type === "thinking" && block.thinkingSignature),
  );

/** This goes on whatever is switched off: an earlier change, or the switch itself, may have made thinking invalid. */
function guardReasoning(runtime: Runtime): void {
  runtime.pi.on("context", async (event, ctx) => {
    if (!hasSignedThinking(event)) return;
    try {
      await (await reasoning()).dropStaleReasoning(runtime, ctx, event);
    } catch (error) {
      if (runtime.isOn()) runtime.warnOnce(ctx, "reasoning", `old thinking was not checked: ${messageOf(error)}`);
    }
  });
}

/** Joins what pi-stow says to the messages that are sent anyway. Unlike `context`, this event keeps the cache. */
function shapeRequests(runtime: Runtime, attempt: Attempt): void {
  runtime.pi.on("context_with_system", async ({ messages }, ctx) => {
    await attempt(ctx, (checkpointer) => checkpointer.addAsides(ctx, messages));
    return { messages: await (await request()).shaped(runtime, ctx, messages) };
  });
}

/** Has each request planned at the end of the turn before it, which is before pi would compact, or else at its start. */
function planRequests({ pi }: Runtime, attempt: Attempt): void {
  /** The branch's last entry when the next request was planned. Any later one, such as a compaction, voids the plan. */
  let plannedAt: string | null | undefined;
  let isPrompt = false;
  let unsubscribe: (() => void) | undefined;

  function ignoreTurnEnd(): void {
    unsubscribe?.();
    unsubscribe = undefined;
  }

  // Any turn_end handler makes pi rebuild its messages, and its cache warmer then takes the conversation for
  // another. So we listen only to the end of a turn that another request follows.
  function planAtTurnEnd(): void {
    unsubscribe ??= pi.on("turn_end", async ({ outcome, entries }, ctx) => {
      ignoreTurnEnd();
      // Another extension is changing the context just now, and the transcript does not show that yet.
      if (outcome !== "completed" || entries.some(({ type }) => type === "compaction" || type === "context_edit"))
        return;
      await attempt(ctx, (checkpointer) => checkpointer.act(ctx, "beforeRequest"));
      plannedAt = ctx.sessionManager.getLeafId();
    });
  }

  pi.on("message_end", ({ message }) => {
    if (message.role !== "assistant") return;
    isPrompt = false;
    if (message.stopReason === "error" || message.stopReason === "aborted") return;
    if (message.content.some((block) => block.type === "toolCall")) planAtTurnEnd();
  });
  pi.on("tool_execution_end", ({ result }) => {
    if (result?.terminate) ignoreTurnEnd();
  });
  pi.on("before_agent_start", ({ messageType }) => {
    plannedAt = undefined;
    isPrompt = messageType !== "custom";
  });
  pi.on("turn_start", async (_event, ctx) => {
    if (plannedAt === ctx.sessionManager.getLeafId()) return;
    await attempt(ctx, (checkpointer) => checkpointer.act(ctx, isPrompt ? "prompt" : "beforeRequest"));
  });
}

/** Where pi would end a task because its request was refused, tries once more after a checkpoint. */
function mendRefusals({ pi }: Runtime, attempt: Attempt): void {
  let hasTried = false;
  let unsubscribe: (() => void) | undefined;

  function ignoreSettling(): void {
    unsubscribe?.();
    unsubscribe = undefined;
  }

  pi.on("before_agent_start", () => {
    hasTried = false;
  });
  pi.on("agent_end", async ({ messages }, ctx) => {
    ignoreSettling();
    const replies = messages.filter((message) => message.role === "assistant");
    const last = replies.at(-1);
    if (replies.length > 1) hasTried = false;
    if (last?.stopReason !== "error") return;
    await attempt(ctx, (checkpointer) => checkpointer.afterFailure(last));
    if (hasTried) return;
    // A handler of this event, too, would stop pi's cache warming after every task.
    unsubscribe = pi.on("agent_before_settle", (event, settling) => {
      ignoreSettling();
      hasTried = true;
      return attempt(settling, (checkpointer) => checkpointer.mend(settling, event));
    });
  });
}

/** Offers a checkpoint where pi would have the model summarise. */
function standInForSummaries({ pi }: Runtime, attempt: Attempt): void {
  offerCompaction(pi, (event, ctx) => attempt(ctx, (checkpointer) => checkpointer.beforeCompaction(ctx, event)));
  pi.on("session_compact", (_event, ctx) => attempt(ctx, (checkpointer) => checkpointer.afterCompaction(ctx, false)));
  pi.on("session_compact_failed", ({ aborted }, ctx) =>
    attempt(ctx, (checkpointer) => checkpointer.afterCompaction(ctx, !aborted)),
  );
}

export function registerCheckpoints(runtime: Runtime, toolbox: Toolbox): void {
  const { pi } = runtime;
  const attempt = attemptsOf(runtime);
  offerNoteTool(toolbox);
  guardReasoning(runtime);
  shapeRequests(runtime, attempt);
  planRequests(runtime, attempt);
  mendRefusals(runtime, attempt);
  standInForSummaries(runtime, attempt);

  pi.on("session_start", (event, ctx) => {
    if (hasOtherCompactor(event)) mayHaveRival.add(runtime);
    const missing = missingInternals(event, ctx);
    if (missing.length && runtime.isOn("pruning")) runtime.warnOnce(ctx, "pi's internals", missing.join(" Also, "));
  });
  pi.on("session_tree", (event, ctx) => attempt(ctx, (checkpointer) => checkpointer.afterTreeMove(ctx, event)));

  // pi saves an extension's prompt as the user's own, and neither a checkpoint nor a hand-over may quote it so.
  pi.on("input", ({ source, text }) => {
    if (source !== "extension" || !runtime.isOn()) return;
    const start = [...text.slice(0, 2 * RELAYED_CHARS)].slice(0, RELAYED_CHARS).join("");
    pi.appendEntry(RELAYED_ENTRY, { version: 1, start });
  });
}
