// Reads the settings, for the extension and the CLI.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type * as Jsonc from "jsonc-parser";
import { SETTINGS } from "../schemas/compiled.cjs";
import type { Field } from "../schemas/field.d.cts";
import { readText } from "./read-text.cjs";
import { DEFAULT_SETTINGS, defaultsOf, isRecord, type Settings } from "./schema.ts";

/** pi's agent folder, and our settings file in it. */
export interface SettingsPaths {
  agentDir: string;
  config: string;
}

/** The settings in effect, and what was wrong with the file. */
export interface LoadedSettings {
  settings: Settings;
  /** Sentences for the user; none if all is well. */
  problems: string[];
  /** The file that was read, if there is one. */
  source: string | undefined;
  /** Kept in the file and ignored: a typing mistake, or a key of another release. */
  unknownKeys: string[];
}

/** Loaded only to save, or for a file that is not plain JSON. By path, for a pi that Bun compiled. */
export function jsonc(): typeof Jsonc {
  const require = createRequire(import.meta.url);
  const candidates = (require.resolve.paths?.("jsonc-parser") ?? []).map((folder) => join(folder, "jsonc-parser"));
  return require(candidates.find((path) => existsSync(path)) ?? "jsonc-parser");
}

/** Our file, or until that exists, pi-rtk-optimizer's. */
export function sourceOf({ agentDir, config }: SettingsPaths): string | undefined {
  return [config, join(agentDir, "extensions", "pi-rtk-optimizer", "config.json")].find((path) => existsSync(path));
}

function parseLeniently(text: string): unknown {
  const errors: Jsonc.ParseError[] = [];
  const value: unknown = jsonc().parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const first = errors[0];
  if (!first) return value ?? {};
  const fault = jsonc()
    .printParseErrorCode(first.error)
    .replace(/\B[A-Z]/g, " $&");
  throw new Error(`${fault.toLowerCase()} on line ${text.slice(0, first.offset).split("\n").length}`);
}

/** Throws an error that says where the text is corrupt. */
export function parseConfig(text: string): Record<string, unknown> {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    value = parseLeniently(text);
  }
  if (!isRecord(value)) throw new Error("it does not hold a JSON object");
  return value;
}

interface Findings {
  wrong: { key: string; range: string }[];
  unknownKeys: string[];
}

/** `value` with a default in place of each part that is missing or wrong. */
function resolve(field: Field, value: unknown, key: string, findings: Findings): unknown {
  const { fields } = field;
  if (!fields || !isRecord(value)) {
    if (field.accepts(value)) return value;
    if (value !== undefined) findings.wrong.push({ key, range: field.expects });
    return defaultsOf(field);
  }
  const prefix = key && `${key}.`;
  const unknown = Object.keys(value).filter((name) => !Object.hasOwn(fields, name) && name !== "$schema");
  findings.unknownKeys.push(...unknown.map((name) => prefix + name));
  return Object.fromEntries(
    Object.entries(fields).map(([name, member]) => [name, resolve(member, value[name], prefix + name, findings)]),
  );
}

/**
 * Switches off the feature that a wrong value belongs to, and returns its name. Falling back to the
 * default could do what the user wrote the value to prevent, such as call a public service.
 */
function switchOff(settings: Settings, key: string): string {
  const part = key.split(".")[0];
  if (part === "outputCompaction" || part === "history" || part === "pruning" || part === "web") {
    settings[part].enabled = false;
    return part;
  }
  if (part === "enabled" || part === "store") {
    settings.enabled = false;
    return "pi-stow";
  }
  settings.mode = "off";
  return "rtk rewriting";
}

/** Never throws: what cannot be understood is switched off and described in `problems`. */
export function loadSettings(paths: SettingsPaths): LoadedSettings {
  const source = sourceOf(paths);
  try {
    const findings: Findings = { wrong: [], unknownKeys: [] };
    const settings = resolve(SETTINGS, source ? parseConfig(readText(source)) : {}, "", findings) as Settings;
    const problems = findings.wrong.map(
      ({ key, range }) => `${key} must be ${range}; ${switchOff(settings, key)} is off until then.`,
    );
    if (problems.length) problems.push(`Fix that with /stow or in ${source}.`);
    return { settings, problems, source, unknownKeys: findings.unknownKeys };
  } catch (error) {
    const problem = `${source} cannot be read: ${(error as Error).message}. pi-stow is off until it is fixed or removed.`;
    return { settings: { ...DEFAULT_SETTINGS, enabled: false }, problems: [problem], source, unknownKeys: [] };
  }
}
