// The settings screen.

import type { ExtensionContext, Theme } from "@earendil-works/pi-coding-agent";
import { DynamicBorder, getSettingsListTheme } from "@earendil-works/pi-coding-agent";
import type { Component, SettingItem } from "@earendil-works/pi-tui";
import { Container, Input, matchesKey, parseKey, SettingsList, Text } from "@earendil-works/pi-tui";
import { harmless } from "../../lib/harmless.ts";
import { findRtk } from "../../lib/programs.ts";
import { loadSettings } from "../../lib/settings/file.ts";
import { allSettings, type Setting, valueAt } from "../../lib/settings/schema.ts";
import { choicesOf, fromTyped, toTyped } from "../../lib/settings/typed.ts";
import { messageOf } from "../errors.ts";
import type { Runtime } from "../runtime.ts";
import { applySettings, type Services } from "./services.ts";
import { change } from "./settings.ts";

/** What the borders, the title, the search field, a description, the keys and pi's footer take. */
const RESERVED_ROWS = 17;
const FEWEST_ROWS = 3;
/** More would push the conversation out of view. */
const MOST_ROWS = 14;

/** The rows that the screen opens with. Among all, they come first, and the rest follow in the schema's order. */
const OFTEN_CHANGED = [
  "enabled",
  "pruning.maxContextTokens",
  "pruning.checkpoints",
  "pruning.midTask",
  "outputCompaction.enabled",
  "web.enabled",
  "history.otherAgents",
];
const RTK_KEYS = ["mode", "guardWhenRtkMissing", "showRewriteNotifications"];

function rowsOf({ settings, paths }: Runtime): [key: string, setting: Setting][] {
  const showsRtk = settings.mode !== "off" || findRtk(paths.agentDir) !== undefined;
  const rank = (key: string): number =>
    OFTEN_CHANGED.includes(key) ? OFTEN_CHANGED.indexOf(key) : OFTEN_CHANGED.length;
  return allSettings()
    .filter(([key]) => showsRtk || !RTK_KEYS.includes(key))
    .sort(([one], [other]) => rank(one) - rank(other));
}

const isCharacter = (data: string): boolean => /^(?:shift\+)?.$/u.test(parseKey(data) ?? "");

function withInput(container: InstanceType<typeof Container>, handleInput: (data: string) => void): Component {
  return Object.assign(container, { handleInput });
}

/** A field that stays open until its value is valid. */
function valueEditor(
  key: string,
  setting: Setting,
  current: string,
  theme: Theme,
  done: (typed?: string) => void,
): Component {
  const range = setting.type === "array" ? "separated by commas" : setting.expects;
  const hint = new Text(theme.fg("dim", "Enter to save · Escape to go back"), 2, 1);
  const input = new Input();
  input.focused = true;
  // As a paste, which leaves the cursor at the end.
  input.handleInput(`\x1b[200~${current}\x1b[201~`);
  input.onEscape = () => done();
  input.onSubmit = (typed) => {
    try {
      fromTyped(key, setting, typed);
      done(typed);
    } catch (error) {
      hint.setText(theme.fg("error", messageOf(error)));
    }
  };
  const editor = new Container();
  for (const child of [new Text(`${setting.title} (${range})`, 2, 1), input, hint]) editor.addChild(child);
  return withInput(editor, (data) => input.handleInput(data));
}

/** `onEditing` hears when a field opens and closes. */
function itemFor(key: string, setting: Setting, theme: Theme, onEditing: (isOpen: boolean) => void): SettingItem {
  const item = { id: key, label: setting.title, description: `${setting.description}\n${key}`, currentValue: "" };
  const values = choicesOf(setting);
  if (values) return { ...item, values };
  return {
    ...item,
    submenu(current, done) {
      onEditing(true);
      return valueEditor(key, setting, current, theme, (typed) => {
        onEditing(false);
        done(typed);
      });
    },
  };
}

/** Needs pi's terminal interface. */
export async function openScreen(services: Services, ctx: ExtensionContext): Promise<undefined> {
  applySettings(services, ctx);
  return ctx.ui.custom<undefined>((tui, theme, _keybindings, close) => {
    let isEditing = false;
    const onEditing = (isOpen: boolean): void => {
      isEditing = isOpen;
      show(list);
    };
    const items = rowsOf(services.runtime).map(([key, setting]) => itemFor(key, setting, theme, onEditing));
    const oftenChanged = items.filter(({ id }) => OFTEN_CHANGED.includes(id));
    const rows = Math.max(FEWEST_ROWS, Math.min(MOST_ROWS, tui.terminal.rows - RESERVED_ROWS));
    const listOf = (shown: SettingItem[], enableSearch: boolean): SettingsList =>
      new SettingsList(shown, rows, getSettingsListTheme(), save, () => close(undefined), { enableSearch });
    const few = listOf(oftenChanged, false);
    const all = listOf(items, true);
    let list = few;

    const border = new DynamicBorder((line) => theme.fg("border", line));
    const title = `${theme.fg("accent", theme.bold("pi-stow settings"))}  ${theme.fg("dim", "Changes are saved at once.")}`;
    const notice = new Text("", 1, 0);
    const screen = new Container();

    function show(chosen: SettingsList): void {
      list = chosen;
      const other = list === few ? `all ${items.length} settings, or type to search them` : "the usual settings";
      const hint = new Text(isEditing ? "" : theme.fg("dim", `Tab for ${other}`), 2, 0);
      screen.clear();
      for (const child of [border, new Text(title, 1, 0), notice, list, hint, border]) screen.addChild(child);
    }

    /** Shows what is in effect, so a value that could not be saved goes back. The lists share their items. */
    function refresh(failure?: string): void {
      for (const { id } of items) all.updateValue(id, harmless(toTyped(valueAt(services.runtime.settings, id))));
      const trouble = failure ?? loadSettings(services.runtime.paths).problems.join(" ");
      notice.setText(trouble && theme.fg("warning", harmless(trouble)));
    }

    function save(key: string, typed: string): void {
      try {
        change(services, ctx, key, typed);
        refresh();
      } catch (error) {
        refresh(`Not saved: ${messageOf(error)}`);
      }
    }

    function handle(data: string): void {
      if (!isEditing && isCharacter(data)) show(all);
      if (!isEditing && matchesKey(data, "tab")) show(list === few ? all : few);
      else list.handleInput(data);
    }

    refresh();
    show(few);
    return withInput(screen, (data) => {
      handle(data);
      tui.requestRender();
    });
  });
}
