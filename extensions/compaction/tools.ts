// Which part of a result is compacted.
import type { ToolResultEvent } from "@earendil-works/pi-coding-agent";
import type { Runtime } from "../runtime.ts";

type Blocks = ToolResultEvent["content"];

/** What pi shows of a script's output, unless the script asks for another amount. */
const SCRIPT_OUTPUT_TOKENS = 10_000;

/** The part of a result that is compacted. */
export interface Output {
  text: string;
  /** The blocks that stay as they are, above and below it. */
  above: Blocks;
  below: Blocks;
  /** pi may have cut it, and kept all of it in a file. */
  mayHaveFile: boolean;
}

/** A list often comes as a block for each item. pi joins them in the same way. */
function joined(blocks: Blocks, mayHaveFile: boolean): Output {
  const text = blocks.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
  return { text, above: [], below: blocks.filter((block) => block.type !== "text"), mayHaveFile };
}

/** What a codemode script printed. pi puts a block with its verdict first, and a line with a path above each image. */
function printedByScript({ content, input }: ToolResultEvent): Output | undefined {
  const askedTokens = /^\s*\/\/ @options:.*"max_output_tokens"\s*:\s*(\d+)/.exec(String(input.code))?.[1];
  if (Number(askedTokens) > SCRIPT_OUTPUT_TOKENS) return undefined;
  const printed: string[] = [];
  const below: Blocks = [];
  for (const [at, block] of content.entries()) {
    if (at === 0) continue;
    if (block.type !== "text") {
      below.push(block);
    } else if (content[at + 1]?.type === "image") {
      const lastBreak = block.text.lastIndexOf("\n");
      if (lastBreak >= 0) printed.push(block.text.slice(0, lastBreak));
      below.push({ type: "text", text: `\n${block.text.slice(lastBreak + 1)}` });
    } else {
      printed.push(block.text);
    }
  }
  return { text: printed.join("\n"), above: content.slice(0, 1), below, mayHaveFile: true };
}

/** Undefined for a result that stays as it is. */
export function outputOf(runtime: Runtime, event: ToolResultEvent): Output | undefined {
  const { toolName, content } = event;
  const { addon, settings, ownTools } = runtime;
  if (ownTools.has(toolName) || !addon.isCompacted(toolName, settings.outputCompaction)) return undefined;
  const kind = addon.toolKind(toolName);
  if (kind === "script") return printedByScript(event);
  if (kind !== "shell" && kind !== "grep") return joined(content, kind === "mcp");
  const first = content[0];
  if (first?.type !== "text") return undefined;
  return { text: first.text, above: [], below: content.slice(1), mayHaveFile: kind === "shell" };
}
