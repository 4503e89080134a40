// The subcommands that show and change settings as text.
import { isDeepStrictEqual } from "node:util";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { loadSettings, sourceOf } from "../../lib/settings/file.ts";
import { resetSettings, saveSetting } from "../../lib/settings/save.ts";
import { allSettings, valueAt } from "../../lib/settings/schema.ts";
import { choicesOf, fromTyped } from "../../lib/settings/typed.ts";
import type { Feature, Runtime } from "../runtime.ts";
import { applySettings, type Services } from "./services.ts";

const SETTINGS = new Map(allSettings());

/** A base URL can hold a password or a key. */
function shown(value: unknown): string {
  const isUrl = typeof value === "string" && value.includes("//");
  return JSON.stringify(isUrl ? value.replace(/\/\/[^/]*@/, "//…@").replace(/\?.+/, "?…") : value);
}

/** `/stow path`. */
export function describePath({ paths }: Runtime): string {
  const source = sourceOf(paths);
  if (source === paths.config) return source;
  return `${paths.config} (not created yet; ${source ? `reading ${source}` : "using the defaults"})`;
}

/** `/stow show`. */
export async function show({ runtime, rtk }: Services, ctx: ExtensionContext): Promise<string> {
  const { problems, unknownKeys } = loadSettings(runtime.paths);
  const state = (feature: Feature): string => (runtime.isOn(feature) ? "on" : "off");
  const values = [...SETTINGS].map(([key, setting]) => {
    const value = valueAt(runtime.settings, key);
    return `${key} = ${shown(value)}${isDeepStrictEqual(value, setting.default) ? "" : " *"}`;
  });
  return [
    ...values,
    "(* differs from the default)",
    "",
    `Settings: ${describePath(runtime)}`,
    ...problems,
    ...(unknownKeys.length ? [`Unknown keys, ignored: ${unknownKeys.join(", ")}`] : []),
    ...(runtime.settings.enabled && !runtime.isOn() ? ["The native addon did not load, so everything is off."] : []),
    `Compaction: ${state("outputCompaction")}. History: ${state("history")}. Web: ${state("web")}. Pruning: ${state("pruning")}.`,
    runtime.yieldsToOptimizer(ctx)
      ? "Rewriting and compaction are left to pi-rtk-optimizer."
      : await rtk.verify(ctx.cwd),
  ].join("\n");
}

/** Checks, saves and applies one value. */
export function change(services: Services, ctx: ExtensionContext, key: string, typed: string): void {
  const setting = SETTINGS.get(key);
  if (!setting) throw new Error(`There is no setting "${key}". /stow show lists them.`);
  saveSetting(services.runtime.paths, key, fromTyped(key, setting, typed));
  applySettings(services, ctx);
}

/** `/stow set`. */
export function set(services: Services, ctx: ExtensionContext, typed: string): string {
  const { key, value = "" } = /^(?<key>\S+)\s+(?<value>.+)$/s.exec(typed)?.groups ?? {};
  if (!key) throw new Error('Usage: /stow set <key> <value>. Write "" for an empty value.');
  change(services, ctx, key, value);
  const { settings, problems } = loadSettings(services.runtime.paths);
  return [`${key} = ${shown(valueAt(settings, key))}`, ...problems].join("\n");
}

/** Completes a key, and then a value if it has few. */
export function completeSet(typed: string): AutocompleteItem[] {
  const { key = "", value } = /^(?<key>\S*)(?:\s+(?<value>.*))?$/s.exec(typed)?.groups ?? {};
  const setting = SETTINGS.get(key);
  if (value === undefined) {
    const matches = [...SETTINGS].filter(([name]) => name.toLowerCase().includes(key.toLowerCase()));
    return matches.map(([name]) => ({ value: `${name} `, label: name }));
  }
  const choices = (setting && choicesOf(setting)) ?? [];
  return choices.filter((choice) => choice.startsWith(value)).map((label) => ({ value: `${key} ${label}`, label }));
}

/** `/stow reset`. */
export function reset(services: Services, ctx: ExtensionContext): string {
  const replaced = [...resetSettings(services.runtime.paths)];
  applySettings(services, ctx);
  return ["The settings are at their defaults.", ...replaced.map(([key, old]) => `${key} was ${shown(old)}`)].join(
    "\n",
  );
}
