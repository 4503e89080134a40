// A recorded pi or Claude Code session as one list of messages.
import { readFileSync } from "node:fs";
import { linesOf } from "../data.ts";

type Args = Record<string, unknown>;

export interface Block {
  type: string;
  text?: string;
  thinking?: string;
  id?: string;
  name?: string;
  arguments?: Args;
}

export interface Recorded {
  role: string;
  content: string | Block[];
  time: number;
  toolCallId?: string;
  isError?: boolean;
  /** As billed, hidden thinking included. */
  outputTokens?: number;
}

export interface PiEntry {
  type: string;
  id: string;
  timestamp: string;
  summary: string;
  message: Omit<Recorded, "time"> & { usage?: { output: number }; command?: string; output?: string };
}

type ClaudeBlock = Block & { input: Args; tool_use_id: string; content: Recorded["content"]; is_error?: boolean };

interface ClaudeEntry {
  type: string;
  subtype: string;
  timestamp: string;
  isMeta: boolean;
  isSidechain: boolean;
  message: { id?: string; content: string | ClaudeBlock[]; usage?: { output_tokens: number } };
}

export const blocksOf = (content: Recorded["content"] = []): Block[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : content;

export const textOf = (content?: Recorded["content"]): string =>
  blocksOf(content)
    .map((block) => block.text ?? "")
    .join("");

const fromPi = (entries: Partial<PiEntry>[]): Recorded[] =>
  entries.flatMap(({ type, message, timestamp = "" }) =>
    type === "message" && message
      ? { ...message, time: Date.parse(timestamp), outputTokens: message.usage?.output }
      : [],
  );

const PI_CALLS: Record<string, (input: Args) => [name: string, args: Args]> = {
  Read: ({ file_path, offset, limit }) => ["read", { path: file_path, offset, limit }],
  Edit: (input) => [
    "edit",
    { path: input.file_path, edits: [{ oldText: input.old_string, newText: input.new_string }] },
  ],
  Write: ({ file_path, content }) => ["write", { path: file_path, content }],
  Bash: ({ command }) => ["bash", { command }],
  Grep: ({ pattern, path }) => ["grep", { pattern, path }],
};

function asPiBlock(block: ClaudeBlock): Block {
  if (block.type !== "tool_use") return block;
  const [name, args] = PI_CALLS[block.name ?? ""]?.(block.input) ?? [block.name, block.input];
  return { type: "toolCall", id: block.id, name, arguments: args };
}

function fromClaudeCode(entries: Partial<ClaudeEntry>[]): Recorded[] {
  const messages: Recorded[] = [];
  const replies = new Map<string | undefined, Recorded>();
  const reads = new Set<string | undefined>();
  for (const { type, message, timestamp = "", ...entry } of entries) {
    if (!message || entry.isMeta || entry.isSidechain) continue;
    const time = Date.parse(timestamp);
    const blocks = blocksOf(message.content) as ClaudeBlock[];
    if (type === "assistant") {
      // One reply is recorded as a line for each block.
      const reply = replies.get(message.id) ?? { role: "assistant", content: [], time };
      if (!replies.has(message.id)) messages.push(reply);
      replies.set(message.id, reply);
      reply.content = [...blocksOf(reply.content), ...blocks.map(asPiBlock)];
      reply.outputTokens = message.usage?.output_tokens;
      for (const block of blocks) if (block.name === "Read") reads.add(block.id);
    } else if (blocks.some((block) => block.type === "tool_result")) {
      for (const { tool_use_id: toolCallId, content, is_error: isError } of blocks) {
        // pi's read does not number lines.
        const text = reads.has(toolCallId) ? textOf(content).replace(/^ *\d+[→\t]/gm, "") : textOf(content);
        messages.push({ role: "toolResult", toolCallId, content: text, isError, time });
      }
    } else messages.push({ role: "user", content: blocks, time });
  }
  return messages;
}

/** After a compaction the agent saw other context than a replay would give it. */
export type Extent = "whole" | "toFirstCompaction";

const isCompaction = ({ type, subtype }: Partial<PiEntry & ClaudeEntry>): boolean =>
  type === "compaction" || subtype === "compact_boundary";

export function readRecording(path: string, extent: Extent): Recorded[] {
  const all = linesOf<PiEntry & ClaudeEntry>(path);
  const end = all.findIndex(isCompaction);
  const entries = extent === "whole" || end < 0 ? all : all.slice(0, end);
  return entries[0]?.type === "session" ? fromPi(entries) : fromClaudeCode(entries);
}

/** The part of the file that a replay plays. */
export function textToFirstCompaction(path: string): string {
  const end = linesOf<PiEntry & ClaudeEntry>(path).findIndex(isCompaction);
  const lines = readFileSync(path, "utf8").split("\n");
  return (end < 0 ? lines : lines.slice(0, end)).join("\n");
}
