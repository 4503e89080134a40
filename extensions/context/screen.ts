// The context screen, in pi's terminal interface.
import type { ExtensionContext, Theme } from "@earendil-works/pi-coding-agent";
import { visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import type { Pin } from "../../lib/native.js";
import { barOf, factsOf, headlineOf, legendOf, type Paint, sourceLines, sourcesHeading } from "./format.ts";
import {
  clamp,
  fitted,
  framed,
  handlerOf,
  insideOf,
  type KeyActions,
  LEAVING_KEYS,
  movementKeys,
  roomIn,
  ruleOf,
} from "./frame.ts";
import type { Overview } from "./overview.ts";
import { pinLines } from "./pins.ts";

/** What can be done on a row. */
export type Choice = { act: "preview" } | { act: "read"; number: number } | { act: "unpin"; pin: Pin };

interface Row {
  text: string;
  choice?: Choice;
}

/** `row` is where the screen opens next time. */
export type Chosen = { choice: Choice; row: number } | undefined;

const HINTS = { preview: "Enter to read it", read: "Enter to read it", unpin: "x to remove this pin" };
const FACT_INDENT = 8;

function rowsOf(overview: Overview, theme: Theme): Row[] {
  const { forecast, made, pins } = overview;
  const rows: Row[] = [];
  if (forecast.checkpoint) rows.push({ text: "The checkpoint as it would be now", choice: { act: "preview" } });
  const latest = made.at(-1);
  if (latest) {
    const text = latest.isOurs ? `The latest checkpoint, number ${made.length}` : "The latest summary";
    rows.push({ text, choice: { act: "read", number: made.length } });
  }
  const pinTexts = pinLines(pins);
  rows.push(...pins.map(({ pin }, at): Row => ({ text: pinTexts[at] ?? "", choice: { act: "unpin", pin } })));
  const sources = sourceLines(overview);
  if (sources.length) rows.push({ text: theme.fg("muted", `${sourcesHeading(overview)}:`) });
  return [...rows, ...sources.map((text) => ({ text }))];
}

/** As many items to a line as fit, none of them broken. */
function flowed(items: string[], width: number): string[] {
  const lines: string[] = [];
  for (const item of items) {
    const joined = `${lines.at(-1)}  ${item}`;
    if (lines.length && visibleWidth(joined) <= width) lines[lines.length - 1] = joined;
    else lines.push(item);
  }
  return lines;
}

function headOf(overview: Overview, theme: Theme, width: number): string[] {
  const paint: Paint = (colour, text) => theme.fg(colour, text);
  const facts = factsOf(overview).flatMap(({ name, text }) =>
    wrapTextWithAnsi(text, Math.max(1, width - FACT_INDENT)).map(
      (line, at) => theme.fg("muted", (at ? "" : name).padEnd(FACT_INDENT)) + line,
    ),
  );
  return [
    `${theme.fg("accent", theme.bold("Context"))}  ${headlineOf(overview)}`,
    barOf(overview, width, paint),
    ...flowed(legendOf(overview, paint), width),
    ...facts,
  ];
}

/** Resolves when the user chooses a row, or with nothing when they leave. */
export function showContext(ctx: ExtensionContext, overview: Overview, firstRow: number): Promise<Chosen> {
  return ctx.ui.custom<Chosen>((tui, theme, _keybindings, close) => {
    const rows = rowsOf(overview, theme);
    let selected = clamp(firstRow, rows.length - 1);
    let top = 0;
    let height = 0;

    const moveBy = (count: number): void => {
      selected = clamp(selected + count, rows.length - 1);
    };
    const act = (allowed: Choice["act"][]): void => {
      const choice = rows[selected]?.choice;
      if (choice && allowed.includes(choice.act)) close({ choice, row: selected });
    };
    const actions: KeyActions = [
      ...movementKeys(moveBy, () => height),
      [["enter"], () => act(["preview", "read"])],
      // Not Enter, which users press to look at a row.
      [["delete", "x"], () => act(["unpin"])],
      [LEAVING_KEYS, () => close(undefined)],
    ];

    return {
      capturesViewportInput: true,
      render(width) {
        const inside = insideOf(width);
        const head = [...fitted(tui, headOf(overview, theme, inside), 1), ruleOf(theme, inside)];
        height = roomIn(tui, head.length);
        top = clamp(Math.min(selected, Math.max(top, selected - height + 1)), rows.length - height);
        const list = rows
          .slice(top, top + height)
          .map(({ text }, at) => (top + at === selected ? theme.fg("accent", `→ ${text}`) : `  ${text}`));
        const choice = rows[selected]?.choice;
        const keys = [
          ...(rows.length > 1 ? [`↑↓ ${selected + 1} of ${rows.length}`] : []),
          ...(choice ? [HINTS[choice.act]] : []),
          "Escape to close",
        ];
        return framed(theme, width, [...head, ...list], keys.join(" · "));
      },
      invalidate() {},
      handleInput: handlerOf(tui, actions),
    };
  });
}
