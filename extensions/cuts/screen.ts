// The list of cuts and the view of one, in pi's terminal interface.
import type { ExtensionContext, Theme } from "@earendil-works/pi-coding-agent";
import { getSelectListTheme } from "@earendil-works/pi-coding-agent";
import { matchesKey, SelectList, truncateToWidth } from "@earendil-works/pi-tui";
import type { ComparedRow } from "../../lib/native.js";
import { LEGEND, labelsOf, lineOf, numberWidthOf, summaryOf, titleOf } from "./format.ts";
import type { CompactedResult } from "./list.ts";

/** What the frame and pi's footer take. */
const RESERVED_ROWS = 12;
const SIDEWAYS_STEP = 20;
const COLOURS = { kept: "text", removed: "toolDiffRemoved", added: "toolDiffAdded", folded: "dim" } as const;

function framed(theme: Theme, width: number, head: string[], body: string[], keys: string): string[] {
  const border = theme.fg("border", "─".repeat(width));
  const lines = [...head, "", ...body, "", theme.fg("dim", keys)];
  return [border, ...lines.map((line) => truncateToWidth(` ${line}`, width, "…")), border];
}

/** The chosen cut, `null` if the user left, or `undefined` if this mode of pi has no screen. */
export function chooseCut(
  ctx: ExtensionContext,
  cuts: CompactedResult[],
  selected: CompactedResult | undefined,
): Promise<CompactedResult | null | undefined> {
  return ctx.ui.custom<CompactedResult | null>((tui, theme, _keybindings, close) => {
    const items = labelsOf(cuts).map((label, at) => ({ label, value: String(at) }));
    const list = new SelectList(items, Math.max(3, tui.terminal.rows - RESERVED_ROWS), getSelectListTheme());
    list.setSelectedIndex(selected ? cuts.indexOf(selected) : cuts.length - 1);
    list.onSelect = ({ value }) => close(cuts[Number(value)] ?? null);
    list.onCancel = () => close(null);
    const title = `${theme.fg("accent", theme.bold("Cuts"))}  ${theme.fg("dim", "Characters: plain pi → sent")}`;
    return {
      capturesViewportInput: true,
      render: (width) => framed(theme, width, [title], list.render(width - 1), "Enter to open · Escape to close"),
      invalidate: () => list.invalidate(),
      handleInput(data) {
        list.handleInput(data);
        tui.requestRender();
      },
    };
  });
}

/** False if this mode of pi has no screen. */
export async function viewCut(
  ctx: ExtensionContext,
  cut: CompactedResult,
  folded: ComparedRow[],
  whole: ComparedRow[],
): Promise<boolean> {
  const opened = await ctx.ui.custom<true | undefined>((tui, theme, _keybindings, close) => {
    let rows = folded;
    let top = 0;
    let left = 0;
    const head = [theme.fg("accent", theme.bold(titleOf(cut))), summaryOf(cut, folded), theme.fg("dim", LEGEND)];
    const height = (): number => Math.max(3, tui.terminal.rows - RESERVED_ROWS);
    const scrollTo = (row: number): void => {
      top = Math.max(0, Math.min(row, rows.length - height()));
    };

    function toggleFolding(): void {
      const line = rows[top]?.line ?? 0;
      rows = rows === folded ? whole : folded;
      scrollTo(rows.findIndex((row) => row.line + Math.max(row.lines, 1) > line));
    }

    const actions: [Parameters<typeof matchesKey>[1][], () => unknown][] = [
      [["up", "k"], () => scrollTo(top - 1)],
      [["down", "j"], () => scrollTo(top + 1)],
      [["pageUp", "b"], () => scrollTo(top - height())],
      [["pageDown", "space"], () => scrollTo(top + height())],
      [["home"], () => scrollTo(0)],
      [["end"], () => scrollTo(rows.length)],
      [["left"], () => (left = Math.max(0, left - SIDEWAYS_STEP))],
      [["right"], () => (left += SIDEWAYS_STEP)],
      [["enter"], toggleFolding],
      [["escape", "q", "ctrl+c"], () => close(true)],
    ];
    return {
      capturesViewportInput: true,
      render(width) {
        scrollTo(top);
        const visible = rows.slice(top, top + height());
        const body = visible.map((row) => theme.fg(COLOURS[row.mark], lineOf(row, numberWidthOf(rows), left)));
        const position = `${Math.round((100 * (top + visible.length)) / Math.max(1, rows.length))}%`;
        const folding = whole.length > folded.length ? ` · Enter to ${rows === folded ? "unfold" : "fold"}` : "";
        return framed(
          theme,
          width,
          head,
          body,
          `${position} · Arrows and page keys scroll${folding} · Escape to go back`,
        );
      },
      invalidate() {},
      handleInput(data) {
        actions.find(([keys]) => keys.some((key) => matchesKey(data, key)))?.[1]();
        tui.requestRender();
      },
    };
  });
  return opened === true;
}
