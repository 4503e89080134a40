import { type ParseArgsConfig, parseArgs } from "node:util";
import type { StoreOptions } from "../../lib/index.cjs";
import { stowPaths } from "../../lib/paths.cjs";
import { loadSettings } from "../../lib/settings/file.ts";
import type { Settings } from "../../lib/settings/schema.ts";
import { warn } from "./terminal.ts";

/** One of the CLI's commands. main.ts lists them. */
export interface Command {
  /** The first line is the summary in the list of commands. */
  help: string;
  /** Returns the exit code. */
  run(args: string[]): Promise<number>;
}

/** The command line is at fault, so the message ends with where to find help. */
export class UsageError extends Error {}

/** Node's `parseArgs`, with its errors as usage errors. */
export function parse<const Options extends ParseArgsConfig["options"]>(
  args: string[],
  options: Options,
): ReturnType<typeof parseArgs<{ args: string[]; options: Options; allowPositionals: true }>> {
  try {
    return parseArgs({ args, options, allowPositionals: true });
  } catch (error) {
    throw new UsageError((error as Error).message);
  }
}

/** The value of `--flag`, if it was given. */
export function wholeNumber(flag: string, typed: string | undefined): number | undefined {
  if (typed !== undefined && !/^\d+$/.test(typed))
    throw new UsageError(`--${flag} takes a whole number, not "${typed}".`);
  return typed === undefined ? undefined : Number(typed);
}

/** The same settings and store as the extension's. */
export function userSettings(): { settings: Settings; store: StoreOptions } {
  const paths = stowPaths();
  const { settings, problems } = loadSettings(paths);
  if (problems.length) warn(problems.join(" "));
  return { settings, store: { dir: paths.store, maxBytes: settings.store.maxMegabytes * 1e6 } };
}
