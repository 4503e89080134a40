// Which tools' results are compacted, and which part of them.
import type { ToolResultEvent } from "@earendil-works/pi-coding-agent";
import type { Runtime } from "../runtime.ts";

type Blocks = ToolResultEvent["content"];

/** The tools that run a command. */
export const SHELLS = new Set(["bash", "powershell"]);
/** An edit needs a file's exact text, and reads have settings of their own. */
const NEVER = new Set(["read", "edit", "write"]);
/** What pi shows of a script's output, unless the script asks for another amount. */
const SCRIPT_OUTPUT_TOKENS = 10_000;

const isMcp = (tool: string): boolean => tool.startsWith("mcp__") || tool === "read_mcp_resource";

function matches(pattern: string, tool: string): boolean {
  const literals = pattern.split("*").map((literal) => literal.replace(/\W/g, "\\$&"));
  return new RegExp(`^${literals.join(".*")}$`).test(tool);
}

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
  if (SHELLS.has(toolName) || toolName === "grep") {
    const first = content[0];
    if (first?.type !== "text") return undefined;
    return { text: first.text, above: [], below: content.slice(1), mayHaveFile: SHELLS.has(toolName) };
  }
  const { mcpResults, furtherTools } = runtime.settings.outputCompaction;
  // By default, pi reaches MCP servers only through codemode.
  const isServed = mcpResults && (isMcp(toolName) || toolName === "codemode");
  const isChosen = isServed || furtherTools.some((pattern) => matches(pattern, toolName));
  if (!isChosen || NEVER.has(toolName) || runtime.ownTools.has(toolName)) return undefined;
  return toolName === "codemode" ? printedByScript(event) : joined(content, isMcp(toolName));
}
