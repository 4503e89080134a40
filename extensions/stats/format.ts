// Statistics as text: names of tools and stages, and numbers. Never a command or its output.
import type { BillStats, BranchStats, CompactionStats, PruneStats, ToolCuts } from "../../lib/native.js";
import { counted, whole } from "../numbers.ts";

function short(count: number): string {
  if (count < 1e3) return String(count);
  return count < 1e6 ? `${(count / 1e3).toFixed(1)}k` : `${(count / 1e6).toFixed(1)}M`;
}

const gain = (tokens: number): string => `~${short(Math.abs(tokens))} tokens ${tokens > 0 ? "saved" : "extra"}`;
const money = (dollars: number): string => `${dollars < 0 ? "-" : ""}$${Math.abs(dollars).toFixed(2)}`;

/** The two are not added: compaction counts a cut once, and pruning over all requests, at the input price. */
export function footerText({ compaction: { savedTokens }, pruning: { netTokens } }: BranchStats): string | undefined {
  const parts = [...(savedTokens ? [gain(savedTokens)] : []), ...(netTokens ? [`pruning ${gain(netTokens)}`] : [])];
  return parts.length ? `stow: ${parts.join(" · ")}` : undefined;
}

function table(header: string[], rows: [string, ...number[]][]): string {
  const cells = [header, ...rows.map(([name, ...numbers]) => [name, ...numbers.map(whole)])];
  const widths = header.map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)));
  const align = (cell: string, column: number): string => cell[column ? "padStart" : "padEnd"](widths[column] ?? 0);
  return cells.map((row) => row.map(align).join("  ")).join("\n");
}

function toolRow({ name, results, before, after, fetched }: ToolCuts): [string, ...number[]] {
  return [name, results, before, after, fetched, before - after - fetched];
}

export function compactionReport({ tools, stages, savedChars, savedTokens }: CompactionStats): string {
  if (!tools.length) return "Compaction: no result has been compacted yet.";
  const stageRows = stages.map(({ name, saved }): [string, number] => [name, saved]);
  return [
    `Compaction saved ${whole(savedChars)} characters, about ${whole(savedTokens)} tokens (an estimate).`,
    table(["Tool", "Results", "Plain pi", "Sent", "Fetched back", "Saved"], tools.map(toolRow)),
    table(["Stage", "Removed"], stageRows),
  ].join("\n\n");
}

export function pruningReport(stats: PruneStats): string {
  const { retiredResults, batches, checkpoints, netDollars } = stats;
  if (!retiredResults && !checkpoints && !stats.unsentTokens) {
    return "Pruning: nothing has been retired yet.";
  }
  const retired = `retired ${counted(retiredResults, "result")} in ${counted(batches, "batch", "batches")}`;
  const made = `made ${counted(checkpoints, "checkpoint")}`;
  const done = checkpoints && retiredResults ? `${made} and ${retired}` : checkpoints ? made : retired;
  return [
    `Pruning ${done}. The context is about ${whole(stats.retiredTokens)} tokens smaller.`,
    `In estimated tokens at the input price: ${whole(stats.savedTokens)} saved, less ${whole(stats.rewriteTokens)} ` +
      `for cache rewrites and ${whole(stats.fetchBackTokens)} for ${counted(stats.fetchBacks, "fetch-back")}.`,
    `Net saving: ${whole(stats.netTokens)}${netDollars === undefined ? "" : ` (${money(netDollars)})`}.`,
  ].join("\n");
}

export function billReport({ requests, input, output, plain, dollarsPerToken }: BillStats): string | undefined {
  if (!requests) return undefined;
  const priced = (cost: number): string => (dollarsPerToken ? money(cost * dollarsPerToken) : whole(cost));
  const unit = dollarsPerToken ? "at this model's prices" : "in tokens at the input price";
  return (
    `The whole bill for ${counted(requests, "request")}, ${unit}: ${priced(input + output)}, ` +
    `with re-reads and ${priced(output)} of output. Plain pi: about ${priced(plain)}.`
  );
}
