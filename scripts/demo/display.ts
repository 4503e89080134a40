import { stripVTControlCharacters, styleText } from "node:util";
import { wrapTextWithAnsi } from "@earendil-works/pi-tui";

const MAX_ROWS = 26;
const PARAGRAPH_ROWS = 4;
const WIDTH = Math.min(process.stdout.columns ?? 150, 180);

type Titled = [title: string, text: string];

const notShown = (lines: number): string => `    (${lines} lines not shown here)`;

export function heading(text: string): void {
  console.log(`\n${styleText(["bold", "cyan"], text)}`);
}

export function panel(title: string, text: string): void {
  console.log(`${styleText("bold", title)}\n${text.replace(/^/gm, "  ")}`);
}

export const wrapped = (text: string): string => wrapTextWithAnsi(text, WIDTH - 2).join("\n");

/** Each paragraph's first lines. */
export function abridged(text: string): string {
  const shorten = (lines: string[]): string[] =>
    lines.length > PARAGRAPH_ROWS + 1
      ? [...lines.slice(0, PARAGRAPH_ROWS), notShown(lines.length - PARAGRAPH_ROWS)]
      : lines;
  return text
    .split("\n\n")
    .map((paragraph) => shorten(paragraph.split("\n")).join("\n"))
    .join("\n\n");
}

function column([title, text]: Titled, width: number): string[] {
  const lines = stripVTControlCharacters(text).replaceAll("\t", "  ").trimEnd().split("\n");
  const hidden = notShown(lines.length - MAX_ROWS + 1);
  const shown = lines.length > MAX_ROWS ? [...lines.slice(0, 5), hidden, ...lines.slice(6 - MAX_ROWS)] : lines;
  return [`${title}: ${text.length.toLocaleString("en")} characters`, "─".repeat(width), ...shown].map((line) =>
    line.length > width ? `${line.slice(0, width - 1)}…` : line,
  );
}

export function sideBySide(left: Titled, right: Titled): void {
  const width = Math.floor((WIDTH - " │ ".length) / 2);
  const [first, second] = [column(left, width), column(right, width)];
  for (let row = 0; row < Math.max(first.length, second.length); row++) {
    console.log(`${(first[row] ?? "").padEnd(width)} │ ${second[row] ?? ""}`);
  }
}
