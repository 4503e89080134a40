// Bars and a chart, drawn with block characters so that they read without colour too.

export type Paint = (style: "bold" | "dim" | "green", text: string) => string;

const CODES = { bold: 1, dim: 2, green: 32 };
const EIGHTHS = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
const CHART_ROWS = 10;
const AXIS_WIDTH = 6;
const UNITS = [
  { size: 1e9, suffix: "G" },
  { size: 1e6, suffix: "M" },
  { size: 1e3, suffix: "k" },
];

/** Without `color`, text stays as it is. */
export const painter =
  (color: boolean): Paint =>
  (style, text) =>
    color && text ? `\x1b[${CODES[style]}m${text}\x1b[0m` : text;

/** A count in at most six characters. */
export function short(count: number): string {
  const unit = UNITS.find(({ size }) => count >= size);
  if (!unit) return count.toFixed(0);
  return `${(count / unit.size).toFixed(count < 100 * unit.size ? 1 : 0)}${unit.suffix}`;
}

/** Padded to `width`. */
export function bar(fraction: number, width: number): string {
  const eighths = Math.round(Math.min(Math.max(fraction || 0, 0), 1) * width * 8);
  return ("█".repeat(eighths >> 3) + EIGHTHS[eighths % 8]).padEnd(width);
}

/** The largest value in each of `columns` equal stretches. */
function peaks(values: number[], columns: number): number[] {
  return Array.from({ length: columns }, (_, column) => {
    const from = Math.floor((column * values.length) / columns);
    const to = Math.max(from + 1, Math.floor(((column + 1) * values.length) / columns));
    return values.slice(from, to).reduce((peak, value) => Math.max(peak, value), 0);
  });
}

/** The context of each turn, with pi-stow's drawn over plain pi's. */
export function contextChart(plain: number[], stowed: number[], width: number, paint: Paint): string[] {
  const columns = width - AXIS_WIDTH - 4;
  const behind = peaks(plain, columns);
  const front = peaks(stowed, columns);
  const top = Math.max(...behind, ...front, 1);
  const rows = Array.from({ length: CHART_ROWS }, (_, row) => {
    const level = (top * (CHART_ROWS - row - 0.5)) / CHART_ROWS;
    const cells = front.map((value, column) => (value >= level ? "█" : (behind[column] ?? 0) >= level ? "░" : " "));
    const label = row % 5 === 0 ? short((top * (CHART_ROWS - row)) / CHART_ROWS) : "";
    const area = cells.join("").replace(/█+/g, (run) => paint("green", run));
    return `  ${label.padStart(AXIS_WIDTH)} ${label ? "┤" : "│"}${area}`.trimEnd();
  });
  const margin = " ".repeat(AXIS_WIDTH + 4);
  return [
    ...rows,
    `  ${"0".padStart(AXIS_WIDTH)} └${"─".repeat(columns)}`,
    `${margin}turn 1${String(plain.length).padStart(columns - 6)}`,
    `${margin}${paint("green", "█")} with pi-stow   ░ plain pi`,
  ];
}
