import { existsSync } from "node:fs";
import { join } from "node:path";
import { loadAddon } from "../../lib/addon.cjs";
import type { ExampleResult } from "../../lib/native.js";
import { stowPaths } from "../../lib/paths.cjs";
import { type Command, parse, UsageError } from "./command.ts";
import { harmless, printText, style, warn } from "./terminal.ts";

export const userFilters = (): string[] => [stowPaths().filters].filter(existsSync);

export function warnOfFilters({ warnings = [] }: { warnings?: string[] }): void {
  for (const warning of warnings) warn(`a filter is left out: ${warning}`);
}

const indented = (text: string): string => harmless(text).replace(/^/gm, "    | ");

function faultOf({ expected, actual, isRecognised }: ExampleResult): string | undefined {
  if (expected === actual) return undefined;
  if (!isRecognised) return "  The input has none of the filter's signs, and the command runs none of its programs.";
  return `  Expected:\n${indented(expected)}\n  Got:\n${indented(actual)}`;
}

export const filterCommand: Command = {
  help: `Check your own filters against their examples

Usage: pi-stow filter test [file or folder]...

Without arguments, it tests stow/filters in pi's folder and .pi/stow/filters here.
The exit code is 1 if a filter does not load or an example fails.`,

  async run(args) {
    const [action, ...paths] = parse(args, {}).positionals;
    if (action !== "test") throw new UsageError("The only action is: pi-stow filter test");
    const folders = [stowPaths().filters, join(".pi", "stow", "filters")];
    const { filters, problems } = loadAddon().testFilters(paths.length ? paths : folders.filter(existsSync));
    if (!filters.length && !problems.length)
      throw new Error(`There is no .toml file in ${(paths.length ? paths : folders).join(" or ")}.`);

    let failures = problems.length;
    for (const problem of problems) printText(`${style.bad("FAIL")} ${harmless(problem)}`);
    for (const { name, examples } of filters) {
      if (!examples.length) printText(`${style.good("ok")}   ${harmless(name)}: it loads, and has no examples`);
      for (const example of examples) {
        const fault = faultOf(example);
        const title = harmless(`${name}: ${example.name}`);
        printText(fault ? `${style.bad("FAIL")} ${title}\n${fault}` : `${style.good("ok")}   ${title}`);
        if (fault) failures++;
      }
    }
    return failures ? 1 : 0;
  },
};
