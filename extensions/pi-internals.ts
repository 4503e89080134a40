// All that pi-stow uses of pi beyond its documented API. `__test__/pi-internals.test.ts` fails when pi changes it.
import type { Api, Model } from "@earendil-works/pi-ai";
import type {
  CompactionResult,
  ExtensionAPI,
  ExtensionContext,
  SessionBeforeCompactEvent,
  SessionManager,
  ToolDefinition,
  ToolResultEvent,
  ToolResultEventResult,
} from "@earendil-works/pi-coding-agent";
// By namespace, so that an export which pi has dropped is undefined and no error at load.
import * as codingAgent from "@earendil-works/pi-coding-agent";

/** What is off when an internal is missing or has changed. */
export const WITHOUT_APPEND =
  "this pi takes no checkpoint between turns, so one is made only where pi would summarise.";
export const WITHOUT_RESULT_ORDER =
  "this pi does not let compaction come after other extensions, which may hide secrets, so output is left as it is.";
const WITHOUT_DISPATCH =
  "this pi hides other extensions' compaction, so the one loaded last wins, and a checkpoint may come before theirs.";

/** A virtual model only routes to others. pi documents the feature, but not this mark. */
export const isVirtualModel = (model: Model<Api>): boolean => model.api === "pi-virtual";

/** pi hands extensions its SDK's session manager, under a type that hides the methods which write. */
const writerOf = (ctx: ExtensionContext): Partial<Pick<SessionManager, "appendCompaction">> =>
  ctx.sessionManager as object;

/** Adds a compaction between turns, where no hook takes one. Returns whether pi recorded it as given. */
export function appendCompaction(ctx: ExtensionContext, compaction: CompactionResult): boolean {
  const { summary, firstKeptEntryId, tokensBefore, details } = compaction;
  writerOf(ctx).appendCompaction?.(summary, firstKeptEntryId, tokensBefore, details, true);
  const added = ctx.sessionManager.getLeafEntry();
  return added?.type === "compaction" && added.summary === summary && added.firstKeptEntryId === firstKeptEntryId;
}

/** What is off when {@link renameTool} fails. `__test__/rtk.test.ts` fails then too. */
export const WITHOUT_RENAME =
  "this pi cannot take its bash back, so an extension that replaces bash from now on needs mode off and /reload.";

/**
 * pi cannot unregister a tool, but it reads each one's name again at every registration, so a tool can give its name
 * back. Returns whether pi no longer lists it under the old one.
 */
export function renameTool(pi: ExtensionAPI, tool: Pick<ToolDefinition, "name">, name: string): boolean {
  const oldName = tool.name;
  tool.name = name;
  pi.registerTool(tool as ToolDefinition);
  const tools = pi.getAllTools();
  const ownerOf = (wanted: string): string | undefined => tools.find((it) => it.name === wanted)?.sourceInfo.path;
  return oldName === name || ownerOf(oldName) !== ownerOf(name);
}

type Answer = { cancel?: boolean; compaction?: CompactionResult } | undefined;

/** What our wrapper of pi's dispatch and our handlers tell each other about one event. */
interface Slip {
  /** How many extensions handle `session_before_compact`. Ours is one. */
  compactors: number;
  answer?: Answer;
}
const SLIP = Symbol.for("pi-stow.aside");
type Dispatched = { type?: string; [SLIP]?: Slip };

/** The part of pi's `ExtensionRunner` that we rely on. */
interface Runner {
  [SLIP]?: true;
  extensions?: { handlers?: Map<string, unknown[]> }[];
  emit?(event: Dispatched): Promise<Answer>;
}

/** pi takes the compaction of the extension loaded last, and shows none the others'. This lets ours come after all. */
function wrapDispatch(): void {
  const runner = codingAgent.ExtensionRunner?.prototype as unknown as Runner | undefined;
  const emit = runner?.emit;
  if (!emit || runner[SLIP]) return;
  runner[SLIP] = true;
  runner.emit = function (event) {
    if (event?.type !== "session_start" && event?.type !== "session_before_compact") return emit.call(this, event);
    const extensions = Array.isArray(this.extensions) ? this.extensions : [];
    const compactors = extensions.filter(({ handlers }) => handlers?.get?.("session_before_compact")?.length);
    const slip: Slip = { compactors: compactors.length };
    Object.defineProperty(event, SLIP, { value: slip, configurable: true });
    return emit.call(this, event).then((theirs) => (theirs?.cancel || theirs?.compaction ? theirs : slip.answer));
  };
}

const compactorsAt = (sessionStart: object): number => (sessionStart as Dispatched)[SLIP]?.compactors ?? 0;

/** Whether another extension may supply a compaction. */
export const hasOtherCompactor = (sessionStart: object): boolean => compactorsAt(sessionStart) > 1;

/** A sentence for each internal that is not as we know it. */
export function missingInternals(sessionStart: object, ctx: ExtensionContext): string[] {
  return [
    ...(typeof writerOf(ctx).appendCompaction === "function" ? [] : [WITHOUT_APPEND]),
    ...(compactorsAt(sessionStart) > 0 ? [] : [WITHOUT_DISPATCH]),
  ];
}

type Offer = (event: SessionBeforeCompactEvent, ctx: ExtensionContext) => Promise<CompactionResult | undefined>;

/** Offers a compaction that counts only if no other extension supplies one. Call it at load. */
export function offerCompaction(pi: ExtensionAPI, offer: Offer): void {
  wrapDispatch();
  pi.on("session_before_compact", async (event, ctx) => {
    const compaction = await offer(event, ctx);
    const slip = (event as Dispatched)[SLIP];
    if (!compaction || !slip) return compaction && { compaction };
    slip.answer = { compaction };
    return undefined;
  });
}

/** `isShared` says that another extension handles results too, and has seen only the text in the event. */
type ResultHandler = (
  event: ToolResultEvent,
  ctx: ExtensionContext,
  isShared: boolean,
) => Promise<ToolResultEventResult | undefined> | undefined;

/** What our handlers leave with our wrapper of pi's dispatch, for when all others have had the result. */
interface Waiting {
  /** How many extensions handle `tool_result`. Ours is one. */
  handlers: number;
  steps: ((event: ToolResultEvent) => ReturnType<ResultHandler>)[];
}
const WAITING = Symbol.for("pi-stow.waiting");
type DispatchedResult = ToolResultEvent & { [WAITING]?: Waiting };

interface ResultRunner extends Pick<Runner, "extensions"> {
  [WAITING]?: true;
  emitToolResult?(event: DispatchedResult): Promise<ToolResultEventResult | undefined>;
}

function wrapResults(): void {
  const runner = codingAgent.ExtensionRunner?.prototype as unknown as ResultRunner | undefined;
  const emit = runner?.emitToolResult;
  if (!emit || runner[WAITING]) return;
  runner[WAITING] = true;
  runner.emitToolResult = async function (event) {
    const extensions = Array.isArray(this.extensions) ? this.extensions : [];
    const handling = extensions.filter(({ handlers }) => handlers?.get?.("tool_result")?.length);
    const waiting: Waiting = { handlers: handling.length, steps: [] };
    let changes = await emit.call(this, { ...event, [WAITING]: waiting });
    for (const step of waiting.steps) {
      const current = { ...event, ...changes } as ToolResultEvent;
      const ours = await step(current);
      const { content, details, structuredContent, isError, usage } = current;
      if (ours) changes = { content, details, structuredContent, isError, usage, ...ours };
    }
    return changes;
  };
}

/**
 * Handles a result after every other extension, in whichever order they were loaded, so that nothing is shown or
 * stored which one of them hides. `onFailure` is called in its place if this pi does not allow that. Call it at load.
 */
export function onFinalResult(
  pi: ExtensionAPI,
  handle: ResultHandler,
  onFailure?: (ctx: ExtensionContext) => void,
): void {
  wrapResults();
  pi.on("tool_result", (event, ctx) => {
    const waiting = (event as DispatchedResult)[WAITING];
    if (waiting?.handlers) waiting.steps.push((final) => handle(final, ctx, waiting.handlers > 1));
    else onFailure?.(ctx);
  });
}
