// The settings' schema as the build compiled it from lib/schemas/settings.ts.
import { SETTINGS } from "../schemas/compiled.cjs";
import type { Field } from "../schemas/field.d.cts";
import type { Settings } from "../schemas/settings.ts";

export type { Settings };

/** One key that holds a value, with its JSON Schema's keywords. */
export interface Setting extends Field {
  title: string;
  description: string;
  default: unknown;
  type?: string;
  enum?: string[];
}

/** The shape of `field`, with each setting replaced by its default. */
export function defaultsOf(field: Field): unknown {
  if (!field.fields) return (field as Setting).default;
  return Object.fromEntries(Object.entries(field.fields).map(([name, member]) => [name, defaultsOf(member)]));
}

export const DEFAULT_SETTINGS = defaultsOf(SETTINGS) as Settings;

/** Every setting with its dotted key, in the schema's order. */
export function allSettings({ fields = {} }: Field = SETTINGS, prefix = ""): [key: string, setting: Setting][] {
  return Object.entries(fields).flatMap(([name, field]): [string, Setting][] =>
    field.fields ? allSettings(field, `${prefix}${name}.`) : [[prefix + name, field as Setting]],
  );
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** The value at a dotted key, if there is one. */
export const valueAt = (values: unknown, key: string): unknown =>
  key.split(".").reduce((node, name) => (isRecord(node) ? node[name] : undefined), values);
