// Wires pi's events to the checkpointer, which is loaded on first use.
import type { ContextEvent, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../errors.ts";
import { lazy } from "../lazy.ts";
import { hasOtherCompactor, missingInternals, offerCompaction } from "../pi-internals.ts";
import type { Runtime } from "../runtime.ts";
import { mayHaveRival } from "./availability.ts";
import type { Checkpointer } from "./hooks.ts";

const reasoning = lazy(() => import("./reasoning.ts"));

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

/** Has each request planned once: at the end of the turn before it, or else at the start of its own. */
function planRequests({ pi }: Runtime, attempt: Attempt): void {
  let isPlanned = false;
  let isPrompt = false;
  let unsubscribe: (() => void) | undefined;

  function ignoreTurnEnd(): void {
    unsubscribe?.();
    unsubscribe = undefined;
  }

  // Any turn_end handler makes pi rebuild its messages, and its cache warmer then takes the conversation for
  // another. So we listen only to the end of a turn that another request follows.
  function planAtTurnEnd(): void {
    unsubscribe ??= pi.on("turn_end", (event, ctx) => {
      ignoreTurnEnd();
      isPlanned = event.outcome === "completed";
      return isPlanned ? attempt(ctx, (checkpointer) => checkpointer.afterTurn(ctx, event)) : undefined;
    });
  }

  pi.on("message_end", async ({ message }, ctx) => {
    if (message.role !== "assistant") return;
    isPlanned = false;
    isPrompt = false;
    if (message.stopReason === "error" || message.stopReason === "aborted") return;
    const hasCalls = message.content.some((block) => block.type === "toolCall");
    if (hasCalls || (await attempt(ctx, (checkpointer) => checkpointer.goOnAfterNote(ctx, message)))) planAtTurnEnd();
  });
  pi.on("tool_execution_end", ({ result }) => {
    if (result?.terminate) ignoreTurnEnd();
  });

  // A pause, a model change and a compaction all come after the last turn's end.
  const planAgain = (): void => {
    isPlanned = false;
  };
  pi.on("agent_start", planAgain);
  pi.on("model_select", planAgain);
  pi.on("session_compact", planAgain);
  pi.on("before_agent_start", ({ messageType }) => {
    isPrompt = messageType !== "custom";
  });
  pi.on("turn_start", (_event, ctx) =>
    attempt(ctx, async (checkpointer) => {
      checkpointer.announce(ctx);
      if (!isPlanned) await checkpointer.beforeRequest(ctx, isPrompt);
    }),
  );
  pi.on("agent_end", ({ messages }, ctx) =>
    attempt(ctx, async (checkpointer) => {
      checkpointer.announce(ctx);
      const last = messages.at(-1);
      if (last?.role === "assistant" && last.stopReason === "error") await checkpointer.goOnAfterError(ctx);
    }),
  );
}

/** Offers a checkpoint where pi would have the model summarise. */
function standInForSummaries({ pi }: Runtime, attempt: Attempt): void {
  offerCompaction(pi, (event, ctx) => attempt(ctx, (checkpointer) => checkpointer.beforeCompaction(ctx, event)));
  pi.on("session_compact", async (_event, ctx) => {
    await attempt(ctx, (checkpointer) => checkpointer.afterCompaction(ctx));
    // By then pi has redrawn the chat.
    if (ctx.hasUI) setImmediate(() => attempt(ctx, (checkpointer) => checkpointer.announce(ctx)));
  });
  pi.on("session_compact_failed", ({ aborted }, ctx) =>
    attempt(ctx, (checkpointer) => checkpointer.afterFailedCompaction(ctx, aborted)),
  );
}

export function registerCheckpoints(runtime: Runtime): void {
  const { pi } = runtime;
  const attempt = attemptsOf(runtime);
  guardReasoning(runtime);
  planRequests(runtime, attempt);
  standInForSummaries(runtime, attempt);

  pi.on("session_start", (event, ctx) => {
    if (hasOtherCompactor(event)) mayHaveRival.add(runtime);
    const missing = missingInternals(event, ctx);
    if (missing.length && runtime.isOn("pruning")) runtime.warnOnce(ctx, "pi's internals", missing.join(" Also, "));
  });
  pi.on("session_tree", (event, ctx) => attempt(ctx, (checkpointer) => checkpointer.afterTreeMove(ctx, event)));

  // pi saves an extension's prompt as the user's own, and a checkpoint must not quote it so.
  pi.on("input", ({ source, text }) => {
    if (source !== "extension" || !runtime.isOn("pruning")) return;
    const start = [...text.slice(0, 2 * RELAYED_CHARS)].slice(0, RELAYED_CHARS).join("");
    pi.appendEntry(RELAYED_ENTRY, { version: 1, start });
  });
}
