// All that pi-stow uses of pi beyond its documented API.
import type { Api, Model } from "@earendil-works/pi-ai";
import {
  type CompactionResult,
  type ExtensionAPI,
  type ExtensionContext,
  ExtensionRunner,
  type SessionBeforeCompactEvent,
  type SessionManager,
} from "@earendil-works/pi-coding-agent";

type ContextEditor = Pick<SessionManager, "appendContextEdit" | "appendCompaction">;

/** For changes between turns, which no hook takes. pi hands extensions its SDK's manager under a narrower type. */
export function contextEditor({ sessionManager }: ExtensionContext): ContextEditor | undefined {
  return "appendContextEdit" in sessionManager && "appendCompaction" in sessionManager
    ? (sessionManager as ContextEditor)
    : undefined;
}

export const isVirtualModel = (model: Model<Api>): boolean => model.api === "pi-virtual";

type Offer = (event: SessionBeforeCompactEvent, ctx: ExtensionContext) => Promise<CompactionResult | undefined>;
type Answer = { cancel?: boolean; compaction?: CompactionResult } | undefined;
/** What our part of pi's dispatch and our handlers tell each other about one event. */
interface Aside {
  /** How many extensions handle `session_before_compact`. */
  compactors: number;
  answer?: Answer;
}
const ASIDE = Symbol.for("pi-stow.aside");
type Dispatched = { type?: string; [ASIDE]?: Aside };
interface Runner {
  [ASIDE]?: true;
  extensions?: { handlers?: Map<string, unknown[]> }[];
  emit?(event: Dispatched): Promise<Answer>;
}

/** pi takes the compaction of the extension loaded last, and shows none the others'. This lets ours come after all. */
function wrapDispatch(): void {
  const runner = ExtensionRunner?.prototype as unknown as Runner | undefined;
  const emit = runner?.emit;
  if (!emit || runner[ASIDE]) return;
  runner[ASIDE] = true;
  runner.emit = function (event) {
    if (event.type !== "session_start" && event.type !== "session_before_compact") return emit.call(this, event);
    const compactors = this.extensions?.filter(({ handlers }) => handlers?.get("session_before_compact")?.length);
    const aside: Aside = { compactors: compactors?.length ?? 0 };
    Object.defineProperty(event, ASIDE, { value: aside, configurable: true });
    return emit.call(this, event).then((theirs) => (theirs?.cancel || theirs?.compaction ? theirs : aside.answer));
  };
}

/**
 * Offers a compaction that counts only if no other extension supplies one. On a pi whose dispatch is not as we know
 * it, it is a plain answer. Returns a test for whether another extension may supply one.
 */
export function offerCompaction(pi: ExtensionAPI, offer: Offer): () => boolean {
  let compactors = 0;
  wrapDispatch();
  pi.on("session_start", (event) => {
    compactors = (event as Dispatched)[ASIDE]?.compactors ?? 0;
  });
  pi.on("session_before_compact", async (event, ctx) => {
    const [compaction, aside] = [await offer(event, ctx), (event as Dispatched)[ASIDE]];
    if (!compaction || !aside) return compaction && { compaction };
    aside.answer = { compaction };
    return undefined;
  });
  return () => compactors > 1;
}
