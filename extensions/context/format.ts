// The overview in words and bars, for the screen and for plain text alike.
import type { ThemeColor } from "@earendil-works/pi-coding-agent";
import type { Checkpoint, ResultSource, Trigger } from "../../lib/native.js";
import { sizesOf } from "../checkpoint/notice.ts";
import { counted, whole } from "../numbers.ts";
import type { Overview } from "./overview.ts";

/** Colours text on the screen, and leaves it alone elsewhere. */
export type Paint = (colour: ThemeColor, text: string) => string;

/** Each has a mark as well as a colour, so that the bar can be read as plain text. */
const PARTS = [
  { key: "systemPrompt", name: "System prompt", mark: "░", colour: "muted" },
  { key: "tools", name: "Tools", mark: "▒", colour: "mdLink" },
  { key: "checkpoint", name: "Checkpoint", mark: "▄", colour: "success" },
  { key: "messages", name: "Messages", mark: "▓", colour: "warning" },
  { key: "results", name: "Results", mark: "█", colour: "accent" },
] as const;

const WHY: Partial<Record<Trigger, string>> = {
  pays: "the saving will cover the rewrite",
  "cold cache": "the cache is cold anyway",
  "filling window": "the context will be near its limit",
  "heavy images": "images make the request too large",
};

const totalOf = ({ occupancy }: Overview): number => PARTS.reduce((sum, { key }) => sum + occupancy[key], 0);

/** The total, and its share of the limit. */
export function headlineOf(overview: Overview): string {
  const total = totalOf(overview);
  const limit = overview.forecast.tokenLimit;
  const share = limit ? `, ${Math.round((100 * total) / limit)}% of the limit of ${whole(limit)}` : "";
  return `about ${whole(total)} tokens${share}`;
}

/** The parts in the order in which they are sent, then what is free. Its end is the headline's 100%. */
export function barOf(overview: Overview, width: number, paint: Paint): string {
  const limit = overview.forecast.tokenLimit;
  const end = limit || Math.max(totalOf(overview), 1);
  const label = limit ? ` limit ${whole(limit)}` : ` all ${whole(end)}`;
  const cells = Math.max(0, width - label.length);
  let bar = "";
  let tokens = 0;
  let filled = 0;
  for (const { key, mark, colour } of PARTS) {
    tokens += overview.occupancy[key];
    const reach = Math.min(cells, Math.round((cells * tokens) / end));
    bar += paint(colour, mark.repeat(reach - filled));
    filled = reach;
  }
  return bar + paint("dim", "·".repeat(cells - filled) + label);
}

/** The parts that there are, the largest first. */
export const legendOf = ({ occupancy }: Overview, paint: Paint): string[] =>
  PARTS.filter(({ key }) => occupancy[key] >= 1)
    .toSorted((one, other) => occupancy[other.key] - occupancy[one.key])
    .map(({ key, name, mark, colour }) => `${paint(colour, mark)} ${name} ${whole(occupancy[key])}`);

function durationOf(ms: number): string {
  const minutes = ms / 60_000;
  if (minutes < 1) return counted(Math.round(ms / 1_000), "second");
  return minutes < 120 ? counted(Math.round(minutes), "minute") : counted(Math.round(minutes / 60), "hour");
}

function cacheOf({ forecast, occupancy }: Overview): string {
  if (forecast.warmForMs !== undefined) return `Warm for about ${durationOf(forecast.warmForMs)}.`;
  const hasBegun = occupancy.messages + occupancy.checkpoint > 0;
  return hasBegun ? "Cold, so the next request is read afresh." : "Empty, as nothing has been sent.";
}

function nextOf({ forecast, obstacle }: Overview): string {
  if (obstacle) return `No checkpoint. ${obstacle}`;
  const { kind, trigger, tokens = 0, turns = 0, midTaskTokens } = forecast.next;
  const why = trigger && WHY[trigger];
  const inMidTask = midTaskTokens ? ` In mid-task it waits for ${whole(midTaskTokens)}.` : "";
  const wentBack = forecast.hasGoneBack ? " You went back past one, so none comes sooner." : "";
  return {
    atNextPrompt: `A checkpoint at your next prompt: ${why}.`,
    atSize: `A checkpoint near ${whole(Math.round(tokens / 1_000) * 1_000)} tokens, in about ${counted(turns, "turn")}: ${why}.${inMidTask}${wentBack}`,
    switchedOff: "No checkpoint unless you ask, as pi's automatic compaction is off.",
    leftToRival: "No checkpoint unless you ask, as another extension compacts this branch.",
    notInSight: "No checkpoint is in sight: none would pay, and the limit is far off.",
  }[kind];
}

function payoffOf({ pays, paybackTurns }: Checkpoint): string {
  if (!pays) return "It is not expected to pay.";
  return paybackTurns > 0 ? `It pays for itself in ${counted(paybackTurns, "turn")}.` : "It pays at once.";
}

/** What the checkpoint would keep, drop and cost if it were made now. */
export function termsOf({ occupancy, pins }: Overview, checkpoint: Checkpoint): string {
  const { keptTurns, droppedTurns } = occupancy;
  const pinned = pins.length ? `, ${counted(pins.length, "pin")}` : "";
  return [
    `It replaces ${counted(droppedTurns, "turn")}: ${sizesOf(checkpoint)}.`,
    `It keeps your prompts${pinned}, the state of the work${keptTurns ? ` and ${counted(keptTurns, "latest turn")}` : ""}.`,
    payoffOf(checkpoint),
    ...(checkpoint.losesReasoning ? ["The model loses its reasoning so far."] : []),
  ].join(" ");
}

/** The cache, the next checkpoint, and the checkpoint as it would be now. */
export function factsOf(overview: Overview): { name: string; text: string }[] {
  const { checkpoint } = overview.forecast;
  return [
    { name: "Cache", text: cacheOf(overview) },
    { name: "Next", text: nextOf(overview) },
    ...(checkpoint ? [{ name: "If now", text: termsOf(overview, checkpoint) }] : []),
  ];
}

function fateOf({ results, droppedResults }: ResultSource): string {
  if (droppedResults === 0) return "kept";
  return droppedResults === results ? "dropped" : "in part";
}

/** A line for each file or command: its tokens, and what a checkpoint made now would do with its results. */
export function sourceLines({ occupancy, forecast }: Overview): string[] {
  const width = whole(occupancy.sources[0]?.tokens ?? 0).length;
  return occupancy.sources.map((source) => {
    const fate = forecast.checkpoint ? `${fateOf(source).padEnd("dropped".length)}  ` : "";
    const times = source.results > 1 ? `${source.results}× ` : "";
    return `${whole(source.tokens).padStart(width)}  ${fate}${times}${source.label}`;
  });
}

/** Stands above {@link sourceLines}. */
export const sourcesHeading = ({ forecast }: Overview): string =>
  `Results in tokens${forecast.checkpoint ? ", and what a checkpoint would do with them now" : ""}`;
