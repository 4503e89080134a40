import { statSync } from "node:fs";
import { resolve } from "node:path";
import { loadAddon } from "../../lib/addon.cjs";
import type { StoreUsage } from "../../lib/native.js";
import { stowPaths } from "../../lib/paths.cjs";
import { usualSessions } from "../../lib/sessions.cjs";
import { type Command, parse, UsageError, userSettings } from "./command.ts";
import { printJson, printText } from "./terminal.ts";

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;
const described = ({ originals, bytes }: StoreUsage): string =>
  `${counted(originals, "original")} (${(bytes / 1e6).toFixed(1)} MB)`;

/** A mistyped folder would cost its sessions their originals. */
function existingFolder(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return resolve(path);
  throw new UsageError(`--path takes a folder, and "${path}" is none.`);
}

/** `pi-stow clean` */
export const cleanCommand: Command = {
  help: `Remove the originals of deleted sessions now

Usage: pi-stow clean [options]

  --path <folder>    Also look there for sessions that were moved; may be repeated
  --missing-folders  Count a session as deleted when its whole folder is missing
  --json             Print the counts as JSON`,

  async run(args) {
    const { values, positionals } = parse(args, {
      path: { type: "string", multiple: true, default: [] },
      "missing-folders": { type: "boolean", default: false },
      json: { type: "boolean" },
    });
    if (positionals.length) throw new UsageError(`clean takes only options, not "${positionals[0]}".`);
    const sessionFolders = [...usualSessions({ allProjects: true }).paths, ...values.path.map(existingFolder)];
    const store = { ...userSettings().store, sessionFolders };
    const cleaned = await loadAddon().cleanStore(store, stowPaths().runs, values["missing-folders"]);
    if (values.json) {
      printJson(cleaned);
      return 0;
    }

    const { removed, unreachable, unrecorded, killedRuns } = cleaned;
    printText(`Removed ${described(removed)} of deleted sessions.`);
    if (killedRuns) printText(`Removed what ${counted(killedRuns, "killed run")} left.`);
    if (unreachable.originals) {
      printText(`Kept ${described(unreachable)} of sessions whose folder is missing. --missing-folders removes those.`);
    }
    if (unrecorded.originals) {
      printText(`Kept ${described(unrecorded)} from scripts or earlier releases. Only the size cap removes those.`);
    }
    return 0;
  },
};
