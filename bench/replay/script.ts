// A recording as prompts for pi, replies for a scripted model and results for stand-in tools.
import type { Playback } from "./playback.ts";
import { blocksOf, type Extent, readRecording, textOf } from "./recording.ts";

/** Prompts are pi's arguments, whose length the system limits. */
const MAX_PROMPT_CHARS = 30_000;
/** Code and JSON take more tokens than prose. */
const CHARS_PER_OUTPUT_TOKEN = 3;
const MIN_THINKING_TOKENS = 20;
/** Keeps pi from reading a prompt as a flag, a file or a command. */
export const PROMPT_MARK = "> ";

export interface RecordedCall {
  id: string;
  tool: string;
  args: Record<string, unknown>;
}

export interface RecordedReply {
  /** The number of the prompt that it works on. */
  prompt: number;
  text: string;
  calls: RecordedCall[];
  thinkingTokens?: number;
}

export interface Replay extends Pick<Playback, "results" | "pauses"> {
  prompts: string[];
  replies: RecordedReply[];
}

export function replayOf(path: string, extent: Extent = "toFirstCompaction"): Replay {
  const messages = readRecording(path, extent);
  const results = new Map(messages.filter(({ role }) => role === "toolResult").map((m) => [m.toolCallId, m]));
  const replay: Replay = { prompts: [], replies: [], results: {}, pauses: [] };
  let isRunning = false;
  let lastTime = Number.NaN;
  let callCount = 0;

  function reply(fields: Omit<RecordedReply, "prompt">): void {
    replay.replies.push({ ...fields, prompt: replay.prompts.length - 1 });
    isRunning = fields.calls.length > 0;
  }
  function prompt(text: string, time: number): void {
    if (isRunning) reply({ text: "Interrupted.", calls: [] });
    isRunning = true;
    replay.pauses.push(Math.max(0, time - lastTime || 0));
    replay.prompts.push(`${PROMPT_MARK}${text.slice(0, MAX_PROMPT_CHARS)}`.trim());
  }

  for (const { role, content, time, outputTokens = 0 } of messages) {
    const blocks = blocksOf(content);
    if (role === "user") prompt(textOf(content), time);
    if (role === "assistant" && blocks.length) {
      if (!isRunning) prompt("continue", time);
      const calls = blocks.flatMap(({ type, id: recordedId, name: tool = "", arguments: args = {} }) => {
        const result = type === "toolCall" && results.get(recordedId);
        if (!result) return [];
        const id = `call_${callCount++}`;
        replay.results[id] = { tool, text: textOf(result.content), isError: result.isError };
        return { id, tool, args };
      });
      const text = textOf(content).trim() || (calls.length ? "" : "Done.");
      // Recordings hold at most a summary of the thinking, so its size comes from the billed output.
      const hidden = Math.round(outputTokens - (text.length + JSON.stringify(calls).length) / CHARS_PER_OUTPUT_TOKEN);
      const thinkingTokens = blocks.some(({ type }) => type === "thinking") ? Math.max(MIN_THINKING_TOKENS, hidden) : 0;
      reply({ text, calls, thinkingTokens });
    }
    lastTime = time;
  }
  if (isRunning) reply({ text: "Done.", calls: [] });
  return replay;
}
