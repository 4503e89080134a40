import type { ContextEvent, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../errors.ts";
import { lazy } from "../lazy.ts";
import { offerCompaction } from "../pi-internals.ts";
import type { Runtime } from "../runtime.ts";
import type { Pruner } from "./hooks.ts";

const reasoning = lazy(() => import("./reasoning.ts"));

const RELAYED_ENTRY = "pi-stow.relayed";
const RELAYED_CHARS = 60;

export type Pruning = () => Promise<Pruner>;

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

export function registerPruning(runtime: Runtime): void {
  const { pi } = runtime;
  const hasRival = offerCompaction(pi, (event, ctx) => attempt(ctx, (pruner) => pruner.beforeCompaction(ctx, event)));
  const pruner: Pruning = lazy(async () => new (await import("./hooks.ts")).Pruner(runtime, hasRival));
  let [isRequestPlanned, isPrompt] = [false, false];
  /** After a failure, pruning waits for other settings. */
  let failedWith: Runtime["settings"] | undefined;

  async function attempt<Result>(
    ctx: ExtensionContext,
    work: (pruner: Pruner) => Result | Promise<Result>,
  ): Promise<Result | undefined> {
    // Not pruning's own switch: stubs outlast it, and pi's summariser must not be given them.
    if (failedWith === runtime.settings || !runtime.isOn()) return undefined;
    try {
      return await work(await pruner());
    } catch (error) {
      failedWith = runtime.settings;
      runtime.warnOnce(ctx, "pruning", `pruning stopped, and the context stays as it is: ${messageOf(error)}`);
      return undefined;
    }
  }

  guardReasoning(runtime);

  // pi saves such a message as the user's own.
  pi.on("input", ({ source, text }) => {
    if (source !== "extension" || !runtime.isOn("pruning")) return;
    pi.appendEntry(RELAYED_ENTRY, { version: 1, start: [...text.slice(0, 200)].slice(0, RELAYED_CHARS).join("") });
  });

  pi.on("turn_end", (event, ctx) => {
    [isRequestPlanned, isPrompt] = [event.toolResults?.length > 0, false];
    return attempt(ctx, (pruner) => pruner.afterTurn(ctx, event));
  });

  // A pause, a model change and a compaction all come after the last turn's end.
  const replan = (): void => {
    isRequestPlanned = false;
  };
  pi.on("agent_start", replan);
  pi.on("model_select", replan);
  pi.on("before_agent_start", ({ messageType }) => {
    isPrompt = messageType !== "custom";
  });
  pi.on("turn_start", (_event, ctx) =>
    attempt(ctx, async (pruner) => {
      pruner.announce(ctx);
      if (!isRequestPlanned) await pruner.beforeRequest(ctx, isPrompt);
    }),
  );
  pi.on("agent_end", (_event, ctx) => attempt(ctx, (pruner) => pruner.announce(ctx)));

  pi.on("session_compact", async (_event, ctx) => {
    replan();
    await attempt(ctx, (pruner) => pruner.afterCompaction(ctx, false));
    // By then pi has redrawn the chat.
    if (ctx.hasUI) setImmediate(() => attempt(ctx, (pruner) => pruner.announce(ctx)));
  });
  pi.on("session_compact_failed", ({ aborted }, ctx) =>
    attempt(ctx, (pruner) => pruner.afterCompaction(ctx, !aborted)),
  );
}
