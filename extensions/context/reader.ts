// A checkpoint's text in a scrolling view, with the question whether to make it.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { wrapTextWithAnsi } from "@earendil-works/pi-tui";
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

/** What the view shows. */
export interface Reading {
  title: string;
  /** Printable. */
  text: string;
  /** Stays in view below the text. */
  terms?: string;
  /** Asks whether to make the checkpoint, with this answer selected. */
  preselected?: boolean;
}

/** Needs pi's terminal interface. True if the user answered Yes. */
export function read(ctx: ExtensionContext, { title, text, terms, preselected }: Reading): Promise<boolean> {
  return ctx.ui.custom<boolean>((tui, theme, _keybindings, close) => {
    const asks = preselected !== undefined;
    let isYes = preselected === true;
    let top = 0;
    let height = 0;
    let wrapped = { width: 0, rows: [""] };

    const scrollBy = (rows: number): void => {
      top = clamp(top + rows, wrapped.rows.length - height);
    };
    const choose = (answer: boolean) => (): void => {
      isYes = asks && answer;
    };
    const actions: KeyActions = [
      ...movementKeys(scrollBy, () => height),
      [["left", "y"], choose(true)],
      [["right", "n"], choose(false)],
      [["enter"], () => close(isYes)],
      [LEAVING_KEYS, () => close(false)],
    ];

    function question(): string {
      const answer = (label: string, isChosen: boolean): string =>
        isChosen ? theme.fg("accent", theme.bold(`→ ${label}`)) : `  ${label}`;
      return `Make this checkpoint?  ${answer("Yes", isYes)}  ${answer("No", !isYes)}`;
    }

    return {
      capturesViewportInput: true,
      render(width) {
        const inside = insideOf(width);
        if (wrapped.width !== inside) {
          wrapped = { width: inside, rows: wrapTextWithAnsi(text.replaceAll("\t", "   "), inside) };
        }
        const rule = ruleOf(theme, inside);
        const aboveRows = 2;
        const stated = fitted(tui, [rule, ...(terms ? wrapTextWithAnsi(terms, inside) : [])], aboveRows + 1);
        const below = asks ? [...stated, question()] : stated;
        height = roomIn(tui, aboveRows + below.length);
        scrollBy(0);
        const visible = wrapped.rows.slice(top, top + height);
        const position = `rows ${top + 1}-${top + visible.length} of ${wrapped.rows.length}`;
        const above = [`${theme.fg("accent", theme.bold(title))}  ${theme.fg("dim", position)}`, rule];
        const keys = asks ? "←→ choose · Enter to answer · Escape to leave" : "Escape to go back";
        return framed(theme, width, [...above, ...visible, ...below], `↑↓ and page keys scroll · ${keys}`);
      },
      invalidate() {},
      handleInput: handlerOf(tui, actions),
    };
  });
}
