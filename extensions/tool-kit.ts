// What the tools share: terse schemas, plain replies and compact rendering.
import type { AgentToolResult, Theme, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Text, truncateToWidth } from "@earendil-works/pi-tui";
import { type TSchema, type TUnsafe, Type } from "typebox";
import { loadAddon } from "../lib/addon.cjs";

export interface Summary {
  /** The one line that the TUI shows while the result is collapsed. */
  summary: string;
}

/** A plain `enum`: fewer tokens than a union of literals, and every provider accepts it. */
export const oneOf = <const Value extends string>(...values: Value[]): TUnsafe<Value> =>
  Type.Unsafe<Value>({ type: "string", enum: values });

export const reply = (text: string, summary: string): AgentToolResult<Summary> => ({
  content: [{ type: "text", text }],
  details: { summary },
});

export const textOf = (content: readonly { type: string; text?: string }[]): string =>
  content.map((block) => (block.type === "text" ? block.text : "")).join("");

const printable = (text: string): string => loadAddon().printable(text);

function oneLine(text: string): { render(width: number): string[]; invalidate(): void } {
  // The full reset that pi puts before an ellipsis would also end the background of the tool's box.
  const clipped = (width: number): string => truncateToWidth(text, width, "…").replaceAll("\x1b[0m", "\x1b[22;39m");
  return { render: (width) => [clipped(width)], invalidate() {} };
}

const flat = (text: string): string => loadAddon().oneLine(text, 1_000);

/** One line for the call and one for the result, until the user expands it. */
export function compactRenderers<Args>(
  name: string,
  subjectOf: (args: Partial<Args>) => unknown,
): Required<Pick<ToolDefinition<TSchema, Summary>, "renderCall" | "renderResult">> {
  return {
    renderCall(args: unknown, theme: Theme) {
      const subject = flat(String(subjectOf((args ?? {}) as Partial<Args>) ?? ""));
      return oneLine(`${theme.fg("toolTitle", theme.bold(name))} ${theme.fg("accent", subject)}`);
    },
    renderResult(result, { expanded }, theme, context) {
      const text = textOf(result.content);
      const color = context.isError ? "error" : "toolOutput";
      if (expanded) return new Text(theme.fg(color, printable(text)), 0, 0);
      return oneLine(theme.fg(color, flat(result.details?.summary ?? text.slice(0, 500))));
    },
  };
}
