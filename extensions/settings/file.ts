import { existsSync, readFileSync } from "node:fs";
import { DEFAULT_SETTINGS, type Settings } from "./schema.ts";

export interface LoadedSettings {
  settings: Settings;
  problems: string[];
}

function merge(defaults: unknown, chosen: unknown): unknown {
  if (typeof defaults !== "object" || defaults === null || Array.isArray(defaults)) return chosen ?? defaults;
  const values = (chosen ?? {}) as Record<string, unknown>;
  return Object.fromEntries(Object.entries(defaults).map(([key, value]) => [key, merge(value, values[key])]));
}

export function loadSettings({ config }: { config: string }): LoadedSettings {
  try {
    const chosen: unknown = existsSync(config) ? JSON.parse(readFileSync(config, "utf8")) : {};
    return { settings: merge(DEFAULT_SETTINGS, chosen) as Settings, problems: [] };
  } catch (error) {
    return { settings: { ...DEFAULT_SETTINGS, enabled: false }, problems: [`${config}: ${error}`] };
  }
}
