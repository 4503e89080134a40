// The report as text: where the tokens went, what the sessions recorded, and what is estimated.
import { basename } from "node:path";
import type { Report, ReportFigures, SessionReport, TokenShare } from "../../../lib/native.js";
import { bar, contextChart, type Paint, painter, short } from "./charts.ts";

export interface Style {
  color: boolean;
  width: number;
  /** Makes text from a session safe to print, on one line. */
  clean(text: string): string;
}

const NAME_WIDTH = 18;
/** The indent, a percentage, a figure and the spaces between them. */
const FIGURES_WIDTH = 15;
/** Rows in one list. */
const LISTED = 8;
const ROLES = new Map([
  ["toolResult", "tool results"],
  ["toolCall", "tool calls"],
  ["bashExecution", "! commands"],
  ["custom", "extensions"],
  ["summary", "summaries"],
  ["system", "system prompt"],
]);

const percent = (part: number, whole: number): string => `${Math.round(whole ? (100 * part) / whole : 0)}%`;
const counted = (count: number, one: string, many = `${one}s`): string => `${count} ${count === 1 ? one : many}`;
/** A short session costs under a cent, and is not free. */
const decimalsOf = (dollars: number): number => (dollars < 0.005 ? 4 : dollars < 100 ? 2 : 0);
const amount = (cost: number, inDollars: boolean): string =>
  inDollars ? `$${cost.toFixed(decimalsOf(cost))}` : short(cost);
const unitOf = (inDollars: boolean): string => (inDollars ? "" : ", in tokens at the input price");

function billOf(figures: ReportFigures, inDollars: boolean): { plain: number; stowed: number } {
  if (inDollars) return { plain: figures.plainDollars, stowed: figures.stowedDollars };
  return { plain: figures.plainCost + figures.outputCost, stowed: figures.stowedCost + figures.outputCost };
}

function clipped(text: string, width: number): string {
  const characters = [...text];
  return characters.length > width ? `${characters.slice(0, width - 1).join("")}…` : text.padEnd(width);
}

const row = (name: string, share: string, figure: string, drawn: string): string =>
  `  ${clipped(name, NAME_WIDTH)} ${share.padStart(4)} ${figure.padStart(6)} ${drawn}`;

function shareRows(shares: Pick<TokenShare, "name" | "sentTokens">[], total: number, style: Style): string[] {
  const rest = shares.slice(LISTED);
  const others = { name: `${rest.length} more`, sentTokens: rest.reduce((sum, share) => sum + share.sentTokens, 0) };
  return [...shares.slice(0, LISTED), ...(rest.length ? [others] : [])].map(({ name, sentTokens }) => {
    const drawn = bar(sentTokens / total, style.width - NAME_WIDTH - FIGURES_WIDTH);
    return row(style.clean(name), percent(sentTokens, total), short(sentTokens), drawn);
  });
}

function recordedRows({ recorded }: ReportFigures): string[] {
  const { turns, checkpoints, misses, inDollars } = recorded;
  const figure = ({ dollars, cost }: { dollars: number; cost: number }): string =>
    amount(inDollars ? dollars : cost, inDollars);
  const missRows = misses.map(
    (miss) => `    ${miss.cause.padEnd(24)} ${String(miss.count).padStart(5)} ${figure(miss).padStart(7)}`,
  );
  return [
    turns ? `  Spent: ${figure(recorded)} in ${counted(turns, "turn")}` : "  The provider's counts are not recorded.",
    ...(checkpoints ? [`  Checkpoints made: ${checkpoints}`] : []),
    ...(misses.length ? ["  Cache misses by cause, and what they added:", ...missRows] : []),
  ];
}

function estimatedRows(figures: ReportFigures, { width }: Style, paint: Paint): string[] {
  const { inDollars, turns, replayedTurns, pricedTurns } = figures;
  const { plain, stowed } = billOf(figures, inDollars);
  const drawn = (cost: number): string =>
    bar(cost / Math.max(plain, stowed), width - NAME_WIDTH - FIGURES_WIDTH).trimEnd();
  const notes = [
    replayedTurns < turns && `${counted(turns - replayedTurns, "turn")} ran with pi-stow, and needed no replay.`,
    inDollars && pricedTurns < turns && `Left out: ${counted(turns - pricedTurns, "turn")} with no known price`,
    `Checkpoints: ${figures.checkpoints}`,
    `Further requests, to write a note or get something back: ${figures.detours}`,
    `Output compaction: ${short(figures.compactedTokens)} tokens out of ${counted(figures.compactedResults, "result")}`,
    `Largest context: ${short(figures.plainPeakTokens)} tokens, ${short(figures.stowedPeakTokens)} with pi-stow`,
  ];
  return [
    row("plain pi", "100%", amount(plain, inDollars), drawn(plain)),
    row("with pi-stow", percent(stowed, plain), amount(stowed, inDollars), paint("green", drawn(stowed))),
    "",
    ...notes.filter(Boolean).map((note) => `  ${note}`),
  ];
}

function sessionRow({ path, figures }: SessionReport, inDollars: boolean, { width, clean }: Style): string {
  const { plain, stowed } = billOf(figures, inDollars);
  const turns = counted(figures.turns, "turn").padStart(11);
  const cost = `${amount(plain, inDollars).padStart(6)} ${percent(stowed, plain).padStart(4)}`;
  const ending = ` ${turns} ${plain > 0 ? cost : (figures.turns ? "no prices" : "").padStart(cost.length)}`;
  return `  ${clipped(clean(basename(path)), width - ending.length - 2)}${ending}`;
}

function sections({ total, sessions }: Report, style: Style, paint: Paint): string[] {
  const section = (title: string, lines: string[]): string[] =>
    lines.length ? ["", paint("bold", title), ...lines] : [];
  const { inDollars } = total;
  const plainOf = ({ figures }: SessionReport): number => billOf(figures, inDollars).plain;
  const costliest = sessions.toSorted((a, b) => plainOf(b) - plainOf(a)).slice(0, LISTED);
  const first = costliest[0];
  const isOne = sessions.length === 1;
  const sent = total.byRole.reduce((sum, share) => sum + share.sentTokens, 0);
  const roles = total.byRole.map((share) => ({ ...share, name: ROLES.get(share.name) ?? share.name }));
  return [
    ...section("Tokens sent over all requests, by role", shareRows(roles, sent, style)),
    ...section("The same by tool, calls and results together", shareRows(total.byTool, sent, style)),
    ...section("Commands whose output cost most and did not shrink", shareRows(total.uncutCommands, sent, style)),
    ...section(
      isOne ? "Context over time" : "Context over time in the costliest session",
      first ? contextChart(first.plainContext, first.stowedContext, style.width, paint) : [],
    ),
    ...section(`Recorded${total.recorded.turns ? unitOf(total.recorded.inDollars) : ""}`, recordedRows(total)),
    ...section(`Estimated: the whole bill${unitOf(inDollars)}`, estimatedRows(total, style, paint)),
    ...section(
      "Costliest sessions: plain pi's cost, and pi-stow's as a share of it",
      isOne ? [] : costliest.map((session) => sessionRow(session, inDollars, style)),
    ),
    "",
    paint("dim", "Prices are pi's, or list prices. --model chooses other ones."),
    paint("dim", "A replay measures cost, not how a live model would behave."),
  ];
}

export function renderReport(report: Report, style: Style): string {
  const { total, sessions, skippedFiles } = report;
  const paint = painter(style.color);
  const only = sessions.length === 1 ? sessions[0] : undefined;
  const title = only ? style.clean(only.path) : counted(sessions.length, "session");
  const leftOut = [
    total.copiedTurns && `Counted once: ${counted(total.copiedTurns, "turn")} that a fork copied.`,
    total.otherEntries && `Left out ${counted(total.otherEntries, "entry", "entries")} not on the active branch.`,
    total.malformedLines && `Skipped ${counted(total.malformedLines, "malformed line")}.`,
    ...skippedFiles.slice(0, LISTED).map(({ reason }) => `Skipped: ${style.clean(reason)}`),
    skippedFiles.length > LISTED && `Skipped ${counted(skippedFiles.length - LISTED, "more file")}.`,
  ];
  return [
    paint("bold", `${title}: ${counted(total.turns, "turn")}`),
    ...(total.turns ? sections(report, style, paint) : ["The model was never called, so there is nothing to replay."]),
    ...leftOut.filter((line) => typeof line === "string"),
  ]
    .map((line) => line.trimEnd())
    .join("\n");
}
