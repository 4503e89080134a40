import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

export const KEY_FILE = "~/.pi/web-search.json";
/** A shorter value is a placeholder, and hiding it would mangle ordinary words. */
const MIN_KEY_CHARS = 8;

export interface Keys {
  exa?: string;
  context7?: string;
  distillModel?: string;
  /** Why the key file could not be used. */
  problem?: string;
}

function readKeyFile(): { values?: Record<string, unknown>; problem?: string } {
  try {
    const text = readFileSync(join(homedir(), ".pi", "web-search.json"), "utf8");
    return { values: JSON.parse(text.replace(/^\uFEFF/, "")) };
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    // The parser's own message would quote the file, keys and all.
    return code === "ENOENT" ? {} : { problem: `${KEY_FILE} was ignored: ${code ?? "it is not valid JSON"}.` };
  }
}

/** The first value that is text and not blank, trimmed. */
export const firstText = (...values: unknown[]): string | undefined =>
  values.map((value) => (typeof value === "string" ? value.trim() : "")).find(Boolean);

/** Read at each call, so that a new key needs no restart. */
export function loadKeys(): Keys {
  const { values, problem } = readKeyFile();
  return {
    exa: firstText(process.env.EXA_API_KEY, values?.exaApiKey),
    context7: firstText(process.env.CONTEXT7_API_KEY, values?.context7ApiKey),
    distillModel: firstText(values?.distillModel),
    problem,
  };
}

/** Hides our own two keys, which a service may echo. Nothing else in a page is redacted. */
export function withoutKeys(text: string, { exa, context7 }: Keys): string {
  const secrets = [exa, context7].filter((key): key is string => key !== undefined && key.length >= MIN_KEY_CHARS);
  return secrets.reduce((hidden, key) => hidden.replaceAll(key, "[REDACTED]"), text);
}
