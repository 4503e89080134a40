import { harmless } from "../../lib/harmless.ts";

export { harmless };

const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
/** Follows `NO_COLOR` and `FORCE_COLOR`, and otherwise whether a terminal reads the output. */
export const useColor =
  !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== "0" : process.stdout.isTTY === true && TERM !== "dumb");

const paint =
  (code: string) =>
  (text: string): string =>
    useColor ? `\x1b[${code}m${text}\x1b[0m` : text;

/** Each leaves the text as it is when colour is off. */
export const style = { dim: paint("2"), id: paint("36"), match: paint("1;33"), good: paint("32"), bad: paint("31") };

/** Prints to standard error. The message may quote a file. */
export function warn(message: string): void {
  process.stderr.write(`pi-stow: ${harmless(message)}\n`);
}

/** JSON leaves DEL, the C1 controls and the direction overrides as they are, and terminals obey them. */
export function printJson(value: unknown): void {
  const escaped = (control: string): string => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`;
  process.stdout.write(
    `${JSON.stringify(value, null, 2).replace(/[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, escaped)}\n`,
  );
}

/** Prints the text as it is, and ends its last line. */
export function printText(text: string): void {
  process.stdout.write(text === "" || text.endsWith("\n") ? text : `${text}\n`);
}
