// Cuts as plain text, for the screen and for modes of pi that have none.
import { loadAddon } from "../../lib/addon.cjs";
import type { ComparedRow } from "../../lib/native.js";
import { whole } from "../numbers.ts";
import type { CompactedResult } from "./list.ts";

/** More removed lines than this in a row are folded until the user asks for them. */
export const SHORT_RUN = 6;
export const LEGEND = "- removed   + written in their place";

const SIGNS = { kept: " ", removed: "-", added: "+", folded: "-" };

export function titleOf({ tool, subject }: CompactedResult): string {
  const { oneLine, redact } = loadAddon();
  return oneLine(redact(`${tool}  ${subject.slice(0, 2_000)}`), 200);
}

/** A line for each cut, in columns. */
export function labelsOf(cuts: CompactedResult[]): string[] {
  const columns = cuts.map((cut) => [`${cut.number}.`, whole(cut.before), "→", whole(cut.shown.length)]);
  const widths = [0, 1, 2, 3].map((at) => columns.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0));
  return cuts.map(
    (cut, row) => `${columns[row]?.map((cell, at) => cell.padStart(widths[at] ?? 0)).join(" ")}  ${titleOf(cut)}`,
  );
}

export function summaryOf(cut: CompactedResult, rows: ComparedRow[]): string {
  const all = rows.reduce((sum, { lines }) => sum + lines, 0);
  const kept = rows.filter(({ mark }) => mark === "kept").length;
  return `${whole(all - kept)} of ${whole(all)} lines removed or shortened. Original: pi-stow get ${cut.handle}`;
}

export const numberWidthOf = (rows: ComparedRow[]): number => String(rows.at(-1)?.line ?? 0).length;

/** The row's number and sign, and its text from column `from`. */
export function lineOf({ mark, line, lines, text }: ComparedRow, numberWidth: number, from = 0): string {
  const number = mark === "kept" || mark === "removed" ? String(line) : "";
  const shown =
    mark === "folded"
      ? `⋯ ${whole(lines)} more, ${line}-${line + lines - 1}`
      : [...text.replaceAll("\t", "    ")].slice(from).join("");
  return `${number.padStart(numberWidth)} ${SIGNS[mark]} ${shown}`;
}
