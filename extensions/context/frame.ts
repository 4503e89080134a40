// What the context screen and the view of a checkpoint share.
import type { Theme } from "@earendil-works/pi-coding-agent";
import { type KeyId, matchesKey, type TUI, truncateToWidth } from "@earendil-works/pi-tui";

/** The two borders, the line of keys, and pi's footer with its margin. */
const RESERVED_ROWS = 7;
/** What scrolls gets this many rows even in a very small terminal. */
const FEWEST_ROWS = 3;

/** As many of the lines as leave room for what scrolls. pi would cut the screen's end off, keys and all. */
export const fitted = (tui: TUI, lines: string[], otherRows: number): string[] =>
  lines.slice(0, Math.max(1, tui.terminal.rows - RESERVED_ROWS - FEWEST_ROWS - otherRows));

/** The rows left for what scrolls, beside `fixedRows` that do not. */
export const roomIn = (tui: TUI, fixedRows: number): number =>
  Math.max(FEWEST_ROWS, tui.terminal.rows - RESERVED_ROWS - fixedRows);

/** The width of a line inside the frame. */
export const insideOf = (width: number): number => Math.max(1, width - 2);

/** A line between the parts of a screen. */
export const ruleOf = (theme: Theme, width: number): string => theme.fg("dim", "╌".repeat(width));

/** The lines between two borders, above a line that names the keys. */
export function framed(theme: Theme, width: number, lines: string[], keys: string): string[] {
  const border = theme.fg("border", "─".repeat(width));
  return [border, ...[...lines, theme.fg("dim", keys)].map((line) => truncateToWidth(` ${line}`, width, "…")), border];
}

/** What a screen does for which keys. */
export type KeyActions = [keys: KeyId[], act: () => void][];

/** The keys that move a position by a row or a page, or to either end. `moveBy` keeps it within bounds. */
export const movementKeys = (moveBy: (rows: number) => void, page: () => number): KeyActions => [
  [["up", "k"], () => moveBy(-1)],
  [["down", "j"], () => moveBy(1)],
  [["pageUp", "b"], () => moveBy(-page())],
  [["pageDown", "space"], () => moveBy(page())],
  [["home"], () => moveBy(Number.NEGATIVE_INFINITY)],
  [["end"], () => moveBy(Number.POSITIVE_INFINITY)],
];

/** Each of these closes a screen. */
export const LEAVING_KEYS: KeyId[] = ["escape", "q", "ctrl+c"];

/** A component's `handleInput`. */
export const handlerOf =
  (tui: TUI, actions: KeyActions) =>
  (data: string): void => {
    for (const [keys, act] of actions) if (keys.some((key) => matchesKey(data, key))) act();
    tui.requestRender();
  };

/** `value`, kept from 0 to `most`. */
export const clamp = (value: number, most: number): number => Math.max(0, Math.min(value, most));
