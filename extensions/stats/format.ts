// Statistics as text: names of tools and stages, and numbers. Never a command or its output.
import type { Tally, ToolTotals } from "./tally.ts";

const CHARS_PER_TOKEN = 4;

const tokensIn = (chars: number): number => Math.round(chars / CHARS_PER_TOKEN);
// Intl takes tens of milliseconds to start.
const grouped = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ",");

function short(count: number): string {
  if (count < 1e3) return String(count);
  return count < 1e6 ? `${(count / 1e3).toFixed(1)}k` : `${(count / 1e6).toFixed(1)}M`;
}

const gain = (tokens: number): string => `~${short(Math.abs(tokens))} tokens ${tokens > 0 ? "saved" : "extra"}`;

/** The two are not added: compaction counts a cut once, and pruning over all requests, at the input price. */
export function footerText(compactedChars: number, prunedTokens: number): string | undefined {
  const [compacted, pruned] = [tokensIn(compactedChars), Math.round(prunedTokens)];
  const parts = [...(compacted ? [gain(compacted)] : []), ...(pruned ? [`pruning ${gain(pruned)}`] : [])];
  return parts.length ? `stow: ${parts.join(" · ")}` : undefined;
}

function table(header: string[], rows: [string, ...number[]][]): string {
  const cells = [header, ...rows.map(([name, ...numbers]) => [name, ...numbers.map(grouped)])];
  const widths = header.map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)));
  const align = (cell: string, column: number): string => cell[column ? "padStart" : "padEnd"](widths[column] ?? 0);
  return cells.map((row) => row.map(align).join("  ")).join("\n");
}

function toolRow([name, { results, before, after, fetched }]: [string, ToolTotals]): [string, ...number[]] {
  return [name, results, before, after, fetched, before - after - fetched];
}

export function compactionReport(tally: Tally): string {
  if (!tally.tools.size) return "Compaction: no result has been compacted yet.";
  const tokens = `about ${grouped(tokensIn(tally.saved))} tokens (an estimate, at ${CHARS_PER_TOKEN} characters each)`;
  const stages = [...tally.stages].sort(([, a], [, b]) => b - a);
  return [
    `Compaction saved ${grouped(tally.saved)} characters, ${tokens}.`,
    table(["Tool", "Results", "Plain pi", "Sent", "Fetched back", "Saved"], [...tally.tools].map(toolRow)),
    table(["Stage", "Removed"], stages),
  ].join("\n\n");
}
