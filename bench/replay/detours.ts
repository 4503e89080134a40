// The further requests that an agent needs for what plain pi had in view and pi-stow has not.
import type { RecordedCall, RecordedReply, Replay } from "./script.ts";

/** What a look-up finds: some forty lines. */
const FOUND = Array.from({ length: 40 }, (_, n) => `place ${n}: ${Math.sqrt(n + 2.5)} ${Math.log(n + 2)} in the tree`);

/** What a reply's calls use that was in the context. */
export interface Seen {
  /** Paths and identifiers. */
  names: string[];
  /** What its edits replace. */
  oldTexts: string[];
}

const stringsIn = (value: unknown): string[] =>
  typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(stringsIn);

function namesIn(calls: RecordedCall[]): string[] {
  const words = stringsIn(calls.map(({ args }) => args))
    .join(" ")
    .match(/[A-Za-z]\w*(?:[./-]\w+)*/g);
  return [...new Set(words)].filter((word) => word.length >= 8 && /[_./]|[a-z][A-Z]/.test(word));
}

function oldTextsOf({ tool, args }: RecordedCall): string[] {
  const edits = tool === "edit" ? ([args, args.edits ?? []].flat() as { oldText?: unknown }[]) : [];
  return edits.map((edit) => edit.oldText).filter((text) => typeof text === "string");
}

export const seenBy = ({ calls }: RecordedReply, isInView: (text: string) => boolean): Seen => ({
  names: namesIn(calls).filter(isInView),
  oldTexts: calls.flatMap(oldTextsOf).filter(isInView),
});

export class Detours {
  /** The recorded results, and those of every detour that may be needed. */
  readonly results: Replay["results"];

  /** An edit's re-read gives the last view of its file, and the old text. */
  constructor({ replies, results }: Replay) {
    this.results = { ...results };
    const views = new Map<unknown, string>();
    for (const turn of replies.keys()) this.results[`look${turn}`] = { tool: "grep", text: FOUND.join("\n") };
    for (const call of replies.flatMap(({ calls }) => calls)) {
      const { path, content } = call.args;
      if (call.tool === "read") views.set(path, results[call.id]?.text ?? "");
      if (call.tool === "write") views.set(path, String(content));
      if (call.tool !== "edit") continue;
      const view = views.get(path) ?? "";
      const text = [view, ...oldTextsOf(call).filter((old) => !view.includes(old))].join("\n");
      this.results[`re${call.id}`] = { tool: "read", text };
    }
  }

  /** The calls to make before `reply`, which is number `turn` and had `seen` in view under plain pi. */
  before(reply: RecordedReply, turn: number, seen: Seen, isInView: (text: string) => boolean): RecordedCall[] {
    const hasLeft = (old: string): boolean => seen.oldTexts.includes(old) && !isInView(old);
    const blind = reply.calls.filter((call) => oldTextsOf(call).some(hasLeft));
    const textFor = ({ id }: RecordedCall): string => this.results[`re${id}`]?.text ?? "";
    const rereads = blind.map((edit) => {
      // The text need not be the whole file, so the read does not claim that it is.
      const args = { path: edit.args.path, offset: 2, limit: textFor(edit).split("\n").length };
      return { id: `re${edit.id}`, tool: "read", args };
    });
    const lost = seen.names.filter((name) => !isInView(name) && !blind.some((edit) => textFor(edit).includes(name)));
    const lookUp = { id: `look${turn}`, tool: "grep", args: { pattern: lost.join("|") } };
    return lost.length ? [...rereads, lookUp] : rereads;
  }
}
