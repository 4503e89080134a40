// Values as a user types and reads them.
import { isDeepStrictEqual } from "node:util";
import { isRecord, type Setting } from "./schema.ts";

/** The values to cycle through or complete, if there are few. */
export const choicesOf = (setting: Setting): string[] | undefined =>
  setting.type === "boolean" ? ["true", "false"] : setting.enum;

function asJson(typed: string): unknown {
  try {
    return JSON.parse(typed);
  } catch {
    return undefined;
  }
}

/** Splits at commas, but not at those inside a glob's braces: `*.{ts,tsx}` is one item. */
function itemsOf(typed: string): string[] {
  const items: string[] = [];
  let item = "";
  let depth = 0;
  for (const character of typed) {
    if (character === "{") depth++;
    if (character === "}" && depth > 0) depth--;
    if (character === "," && depth === 0) {
      items.push(item);
      item = "";
    } else item += character;
  }
  return [...items, item].map((text) => unquoted(text.trim())).filter(Boolean);
}

const unquoted = (typed: string): string => typed.replace(/^"([^"]*)"$|^'([^']*)'$/, "$1$2");

/** `80000`, `80,000`, `80_000` or `80k`. */
function asNumber(typed: string): number | undefined {
  const { digits, thousands } = /^(?<digits>\d+|\d{1,3}(?:[,_]\d{3})+)(?<thousands>k)?$/i.exec(typed)?.groups ?? {};
  return digits === undefined ? undefined : Number(digits.replace(/\D/g, "")) * (thousands ? 1_000 : 1);
}

/** A JSON array, or items between commas. */
const asList = (typed: string): unknown => (/^\[\s*["\]]/.test(typed) ? asJson(typed) : itemsOf(unquoted(typed)));

function interpret(setting: Setting, typed: string): unknown {
  const text = unquoted(typed);
  if (setting.type === "array") return asList(typed);
  if (setting.type === "string" || setting.enum) return text;
  return text === "" ? null : (asNumber(text) ?? asJson(text));
}

/** Throws an error that names the key and its range. */
export function fromTyped(key: string, setting: Setting, typed: string): unknown {
  const value = interpret(setting, typed.trim());
  if (!setting.accepts(value)) throw new Error(`${key} must be ${setting.expects}.`);
  return value;
}

/** The text that {@link fromTyped} reads as `value`. */
export function toTyped(value: unknown): string {
  if (!Array.isArray(value)) return isRecord(value) ? JSON.stringify(value) : String(value ?? "");
  const joined = value.join(", ");
  return isDeepStrictEqual(asList(joined.trim()), value) ? joined : JSON.stringify(value);
}
