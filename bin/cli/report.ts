import { type Command, parse } from "./command.ts";
import { requireSessionFolders } from "./sessions.ts";
import { useColor } from "./terminal.ts";

export const reportCommand: Command = {
  help: `Show where sessions' tokens went, and what pi-stow would have saved

Usage: pi-stow report [options] [file or folder ...]

Without a path it reads this project's sessions. It changes nothing.

  -a, --all-projects  Read every project's sessions
      --json          Print the result as JSON`,

  async run(args) {
    const { values, positionals } = parse(args, {
      "all-projects": { type: "boolean", short: "a", default: false },
      json: { type: "boolean", default: false },
    });
    const paths = positionals.length
      ? positionals
      : requireSessionFolders(values["all-projects"], "Name a file or folder.");
    const { runReport } = await import("../../extensions/report/command.ts");
    await runReport({ paths, json: values.json, color: useColor });
    return 0;
  },
};
