// Statistics as text: names of tools and stages, and numbers. Never a command or its output.
import type { BillStats, CacheMiss, CompactionStats } from "../../lib/native.js";
import { counted, whole } from "../numbers.ts";

/** A provider that caches erratically would otherwise fill several screens. */
const MOST_LISTED_MISSES = 40;
const MINUTE_MS = 60_000;

function short(count: number): string {
  if (count < 1e3) return whole(count);
  return count < 1e6 ? `${(count / 1e3).toFixed(1)}k` : `${(count / 1e6).toFixed(1)}M`;
}

const amount = ({ inDollars }: BillStats, cost: number): string =>
  inDollars ? `$${cost.toFixed(cost < 1 ? 3 : 2)}` : short(cost);

const withUnit = (bill: BillStats, cost: number): string => `${amount(bill, cost)}${bill.inDollars ? "" : " tokens"}`;

/** The branch's cost beside plain pi's. Nothing before the first request. */
export function footerText(bill: BillStats, isSubscription: boolean): string | undefined {
  if (!bill.requests) return undefined;
  const percent = bill.plain ? Math.round(100 * (bill.spent / bill.plain - 1)) : 0;
  const comparison = percent ? `${Math.abs(percent)}% ${percent < 0 ? "less" : "more"} than` : "the same as";
  // pi marks its own figure in the same way.
  const mark = isSubscription && bill.inDollars ? " at list prices (sub)" : "";
  return `stow: ${withUnit(bill, bill.spent)}${mark}, ${comparison} plain pi (~${amount(bill, bill.plain)})`;
}

/** The first column is aligned to the left, and the others to the right. */
function table(rows: string[][]): string {
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const align = (cell: string, column: number): string =>
    column ? cell.padStart(widthOf(column)) : cell.padEnd(widthOf(column));
  return rows.map((row) => row.map(align).join("  ").trimEnd()).join("\n");
}

function comparison(bill: BillStats): string {
  const { requests, estimatedRequests, unpricedRequests, spent, plain, checkpoints } = bill;
  const difference = withUnit(bill, Math.abs(plain - spent));
  const lines = [
    `This branch cost ${withUnit(bill, spent)} in ${counted(requests, "request")}, with ${counted(checkpoints, "checkpoint")}.`,
    `Plain pi would have cost about ${amount(bill, plain)}: a ${spent > plain ? "loss" : "saving"} of ${difference}.`,
    `The last request had ${whole(bill.lastTokens)} tokens, and plain pi's about ${whole(bill.lastPlainTokens)}.`,
    !bill.inDollars && "With no price at hand, each token is weighted against uncached input.",
    bill.inDollars && unpricedRequests && `The cost leaves out ${counted(unpricedRequests, "request")} with no price.`,
    estimatedRequests && `The provider gave no counts for ${counted(estimatedRequests, "request")}, so we estimate.`,
  ];
  return lines.filter(Boolean).join("\n");
}

const totalOf = (misses: CacheMiss[]): number => misses.reduce((sum, miss) => sum + miss.cost, 0);

function parts(bill: BillStats): string {
  const rows = [
    { name: "The model's output", cost: bill.output },
    { name: counted(bill.misses.length, "cache miss", "cache misses"), cost: totalOf(bill.misses) },
    { name: "Keeping the cache warm", cost: bill.warming },
    { name: "pi-stow's tool definitions", cost: bill.ourTools },
    { name: `${counted(bill.detours, "request")} for a note, or to get something back`, cost: bill.detourCost },
  ];
  const shown = rows.filter(({ cost }) => cost > 0).sort((a, b) => b.cost - a.cost);
  return table([["Included", "Cost"], ...shown.map(({ name, cost }) => [name, amount(bill, cost)])]);
}

function causeOf({ cause, pauseMs }: CacheMiss): string {
  if (cause !== "pause") return cause;
  const minutes = Math.round(pauseMs / MINUTE_MS);
  return `pause of ${minutes < 120 ? counted(minutes, "minute") : counted(Math.round(minutes / 60), "hour")}`;
}

function misses(bill: BillStats): string {
  if (!bill.misses.length) return "No request missed the cache, as far as the provider's counts show.";
  const costliest = bill.misses.toSorted((a, b) => b.cost - a.cost);
  const listed = costliest.slice(0, MOST_LISTED_MISSES).sort((a, b) => a.request - b.request);
  const rest = costliest.slice(MOST_LISTED_MISSES);
  return table([
    ["Cache miss", "Request", "Tokens sent again", "Cost"],
    ...listed.map((miss) => [causeOf(miss), whole(miss.request), whole(miss.tokens), amount(bill, miss.cost)]),
    ...(rest.length ? [[`${whole(rest.length)} smaller`, "", "", amount(bill, totalOf(rest))]] : []),
  ]);
}

/** What the footer's figure is made of. */
export const billReport = (bill: BillStats): string =>
  bill.requests ? [comparison(bill), parts(bill), misses(bill)].join("\n\n") : "No request has been counted yet.";

/** What output compaction took out, by tool and by stage. */
export function compactionReport({ tools, stages, savedChars, savedTokens }: CompactionStats): string {
  if (!tools.length) return "No result has been compacted yet.";
  const toolRows = tools.map(({ name, results, before, after, fetched }) => [
    name,
    ...[results, before, after, fetched, before - after - fetched].map(whole),
  ]);
  return [
    `Compaction saved ${whole(savedChars)} characters, about ${whole(savedTokens)} tokens (an estimate).`,
    table([["Tool", "Results", "Plain pi", "Sent", "Fetched back", "Saved"], ...toolRows]),
    table([["Stage", "Removed"], ...stages.map(({ name, saved }) => [name, whole(saved)])]),
  ].join("\n\n");
}
