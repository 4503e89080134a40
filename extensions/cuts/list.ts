// The tool results on the current branch that compaction cut.
import type { ToolCall } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../lib/settings/schema.ts";
import { textOf } from "../tool-kit.ts";

/** A tool result that has an original in the store. */
export interface CompactedResult {
  /** From 1, in the order of the session, so that it stays the same as the session grows. */
  number: number;
  tool: string;
  /** The command, or else the path, the pattern or all the arguments. */
  subject: string;
  handle: string;
  /** What the model received. */
  shown: string;
  /** Characters that plain pi would have sent. */
  before: number;
}

function subjectOf(args: ToolCall["arguments"] = {}): string {
  const subject = [args.command, args.pattern, args.path].find((value) => typeof value === "string");
  return subject ?? (Object.keys(args).length ? JSON.stringify(args) : "");
}

/** Oldest first. */
export function cutsIn(branch: SessionEntry[]): CompactedResult[] {
  const cuts: CompactedResult[] = [];
  let calls: ToolCall[] = [];
  for (const message of branch.flatMap((entry) => (entry.type === "message" ? [entry.message] : []))) {
    if (message.role === "assistant") calls = message.content.filter((block) => block.type === "toolCall");
    if (message.role !== "toolResult" || !isRecord(message.details) || !isRecord(message.details.stow)) continue;
    const { handle, before } = message.details.stow;
    // Without a handle, only colour was removed.
    if (typeof handle !== "string" || typeof before !== "number") continue;
    const subject = subjectOf(calls.find(({ id }) => id === message.toolCallId)?.arguments);
    const shown = textOf(message.content);
    cuts.push({ number: cuts.length + 1, tool: message.toolName, subject, handle, shown, before });
  }
  return cuts;
}
