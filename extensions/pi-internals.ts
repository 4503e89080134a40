// All that pi-stow uses of pi beyond its documented API. `__test__/pi-internals.test.ts` fails when pi changes it.
import type { Api, Model } from "@earendil-works/pi-ai";
import type {
  CompactionResult,
  ExtensionAPI,
  ExtensionContext,
  SessionBeforeCompactEvent,
  SessionManager,
  ToolDefinition,
} from "@earendil-works/pi-coding-agent";
// By namespace, so that an export which pi has dropped is undefined and no error at load.
import * as codingAgent from "@earendil-works/pi-coding-agent";

/** What is off when an internal is missing or has changed. */
export const WITHOUT_APPEND =
  "this pi takes no checkpoint between turns, so none is made at a prompt or by /stow checkpoint.";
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
interface Aside {
  /** How many extensions handle `session_before_compact`. Ours is one. */
  compactors: number;
  answer?: Answer;
}
const ASIDE = Symbol.for("pi-stow.aside");
type Dispatched = { type?: string; [ASIDE]?: Aside };

/** The part of pi's `ExtensionRunner` that we rely on. */
interface Runner {
  [ASIDE]?: true;
  extensions?: { handlers?: Map<string, unknown[]> }[];
  emit?(event: Dispatched): Promise<Answer>;
}

/** pi takes the compaction of the extension loaded last, and shows none the others'. This lets ours come after all. */
function wrapDispatch(): void {
  const runner = codingAgent.ExtensionRunner?.prototype as unknown as Runner | undefined;
  const emit = runner?.emit;
  if (!emit || runner[ASIDE]) return;
  runner[ASIDE] = true;
  runner.emit = function (event) {
    if (event?.type !== "session_start" && event?.type !== "session_before_compact") return emit.call(this, event);
    const extensions = Array.isArray(this.extensions) ? this.extensions : [];
    const compactors = extensions.filter(({ handlers }) => handlers?.get?.("session_before_compact")?.length);
    const aside: Aside = { compactors: compactors.length };
    Object.defineProperty(event, ASIDE, { value: aside, configurable: true });
    return emit.call(this, event).then((theirs) => (theirs?.cancel || theirs?.compaction ? theirs : aside.answer));
  };
}

const compactorsAt = (sessionStart: object): number => (sessionStart as Dispatched)[ASIDE]?.compactors ?? 0;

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
    const aside = (event as Dispatched)[ASIDE];
    if (!compaction || !aside) return compaction && { compaction };
    aside.answer = { compaction };
    return undefined;
  });
}
