// Changes the settings file in place, so that its comments, layout and unknown keys stay.
import { existsSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import writeFileAtomic from "write-file-atomic";
import { jsonc, parseConfig, type SettingsPaths, sourceOf } from "./file.ts";
import { readText } from "./read-text.cjs";
import { allSettings, isRecord, valueAt } from "./schema.ts";

const EMPTY = "{}\n";

/** The first save carries pi-rtk-optimizer's choices over, and leaves its file alone. */
function currentText(paths: SettingsPaths): string {
  const source = sourceOf(paths);
  if (!source) return EMPTY;
  try {
    const text = readText(source);
    if (text.includes("\ufffd")) throw new Error("it is not UTF-8, so saving would damage it");
    parseConfig(text);
    return jsonc().stripComments(text).trim() ? text : `${EMPTY}${text}`;
  } catch (error) {
    if (source !== paths.config) return EMPTY;
    throw new Error(`${source} cannot be read (${(error as Error).message}), so it was left as it is.`);
  }
}

/** The keys of the groups around `key`, outermost first. */
const groupsOf = (key: string): string[] => [...key.matchAll(/\./g)].map(({ index }) => key.slice(0, index));

function brokenGroup(values: unknown, key: string): string | undefined {
  return groupsOf(key).find((group) => valueAt(values, group) !== undefined && !isRecord(valueAt(values, group)));
}

function withValue(text: string, key: string, value: unknown): string {
  const broken = brokenGroup(parseConfig(text), key);
  const base = broken ? withValue(text, broken, {}) : text;
  const formattingOptions = { insertSpaces: !/^\t/m.test(base), tabSize: /^ +/m.exec(base)?.[0].length ?? 2 };
  const edited = jsonc().applyEdits(base, jsonc().modify(base, key.split("."), value, { formattingOptions }));
  // The editor changes the first of two equal keys, and readers take the last.
  if (JSON.stringify(valueAt(parseConfig(edited), key)) !== JSON.stringify(value)) {
    throw new Error(`${key} or its group appears twice in the settings file. Remove one.`);
  }
  return edited;
}

/** A file that exists keeps its mode, and a symbolic link stays one. A new file is private: a URL may hold a key. */
function writeAtomically(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(path, text, existsSync(path) ? {} : { mode: 0o600 });
}

/** Rereads the file first, since the user or another pi may have changed it. */
export function saveSetting(paths: SettingsPaths, key: string, value: unknown): void {
  writeAtomically(paths.config, withValue(currentText(paths), key, value));
}

/** Returns the values that it replaced, by key. */
export function resetSettings(paths: SettingsPaths): Map<string, unknown> {
  let text = currentText(paths);
  const replaced = new Map<string, unknown>();
  for (const [key, setting] of allSettings()) {
    const values = parseConfig(text);
    const at = brokenGroup(values, key) ?? key;
    const old = valueAt(values, at);
    if (old === undefined || (at === key && isDeepStrictEqual(old, setting.default))) continue;
    replaced.set(at, old);
    text = withValue(text, key, setting.default);
  }
  writeAtomically(paths.config, text);
  return replaced;
}
