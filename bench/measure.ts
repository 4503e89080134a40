export interface Options {
  /** Laid out as docs/benchmarks.md says. Without it a benchmark brings its own input. */
  data: string | undefined;
  /** Text that the name of a session, log, page or case must hold. */
  only: string;
  /** The one model to measure the bill on. */
  model: string | undefined;
}

export type Benchmark = (options: Options) => Promise<void>;

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
export const mean = (values: number[]): number => sum(values) / values.length;
export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

export async function millisecondsOf(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Prints a Markdown table. */
export function printTable(rows: Record<string, string | number>[]): void {
  if (!rows.length) return void console.log("Nothing was measured.");
  const columns = Object.keys(rows[0] ?? {});
  const cells = [columns, ...rows.map((row) => columns.map((column) => String(row[column])))];
  const widths = columns.map((_, index) => Math.max(...cells.map((row) => row[index]?.length ?? 0)));
  cells.splice(
    1,
    0,
    widths.map((width) => "-".repeat(width)),
  );
  for (const row of cells) console.log(`| ${row.map((cell, index) => cell.padEnd(widths[index] ?? 0)).join(" | ")} |`);
}
