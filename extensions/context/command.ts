// /stow context
import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { Runtime } from "../runtime.ts";
import { checkpointCommand, UNCHANGED } from "./checkpoint-command.ts";
import { barOf, factsOf, headlineOf, legendOf, type Paint, sourceLines, sourcesHeading, termsOf } from "./format.ts";
import { madeOn, type Overview, overviewOf } from "./overview.ts";
import { pinLines, removePin } from "./pins.ts";
import { read } from "./reader.ts";
import { showContext } from "./screen.ts";

const TEXT_BAR_WIDTH = 72;
/** Text cannot scroll, and a long session has hundreds of small results. */
const LISTED_SOURCES = 20;

function asText(overview: Overview): string {
  const plain: Paint = (_colour, text) => text;
  const sources = sourceLines(overview);
  const unlisted = sources.length - LISTED_SOURCES;
  const { pins, made, forecast } = overview;
  const paragraphs = [
    [`Context: ${headlineOf(overview)}`, barOf(overview, TEXT_BAR_WIDTH, plain), ...legendOf(overview, plain)],
    factsOf(overview).map(({ name, text }) => `${name}: ${text}`),
    pinLines(pins),
    [
      ...(sources.length ? [`${sourcesHeading(overview)}:`] : []),
      ...sources.slice(0, LISTED_SOURCES),
      ...(unlisted > 0 ? [`and ${unlisted} smaller`] : []),
    ],
    [
      ...(forecast.checkpoint ? ["/stow checkpoint shows the checkpoint as it would be now."] : []),
      ...(made.length ? [`/stow context ${made.length} shows the latest that was made.`] : []),
      ...(pins.length ? ["/stow unpin <number> removes a pin."] : []),
    ],
  ];
  return paragraphs.flatMap((lines) => (lines.length ? [lines.join("\n")] : [])).join("\n\n");
}

/** Returns the text if there is no screen to show it on. */
async function openMade(runtime: Runtime, ctx: ExtensionCommandContext, typed: string): Promise<string | undefined> {
  const made = madeOn(ctx);
  const chosen = made.find((_, index) => String(index + 1) === typed);
  if (!made.length) throw new Error("This branch has no checkpoint yet.");
  if (!chosen) throw new Error(`/stow context takes a checkpoint's number, from 1 to ${made.length}.`);
  const text = runtime.addon.printable(chosen.text);
  if (ctx.mode !== "tui") return text;
  await read(ctx, { title: `${chosen.isOurs ? "Checkpoint" : "Summary"} ${typed} of ${made.length}`, text });
  return undefined;
}

/** Returns the notice of a checkpoint, if one was made. While the agent works, the checkpoint can only be read. */
async function preview(runtime: Runtime, ctx: ExtensionCommandContext, overview: Overview): Promise<string> {
  const { checkpoint } = overview.forecast;
  if (ctx.isIdle() || !checkpoint) return checkpointCommand(runtime, ctx);
  const text = runtime.addon.printable(checkpoint.summary);
  await read(ctx, { title: "The checkpoint as it would be now", text, terms: termsOf(overview, checkpoint) });
  return UNCHANGED;
}

/** `/stow context [number]`. Returns what to tell the user, if anything. */
export async function contextCommand(
  runtime: Runtime,
  ctx: ExtensionCommandContext,
  typed: string,
): Promise<string | undefined> {
  if (!runtime.isOn()) return "pi-stow is off.";
  if (typed) return openMade(runtime, ctx, typed);
  if (ctx.mode !== "tui") return asText(await overviewOf(runtime, ctx));
  for (let row = 0; ; ) {
    const overview = await overviewOf(runtime, ctx);
    const chosen = await showContext(ctx, overview, row);
    if (!chosen) return undefined;
    const { choice } = chosen;
    row = chosen.row;
    if (choice.act === "unpin") removePin(runtime, choice.pin);
    if (choice.act === "read") await openMade(runtime, ctx, String(choice.number));
    const notice = choice.act === "preview" ? await preview(runtime, ctx, overview) : UNCHANGED;
    if (notice !== UNCHANGED) return notice;
  }
}
