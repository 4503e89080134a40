import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { messageOf } from "../errors.ts";
import { lazy } from "../lazy.ts";
import { type Services, say } from "./services.ts";
import { completeSet, describePath, reset, set, show } from "./settings.ts";

const screen = lazy(() => import("./screen.ts"));
const cuts = lazy(() => import("../cuts/command.ts"));
const continuing = lazy(() => import("../history/continue.ts"));
const context = lazy(() => import("../context/command.ts"));
const checkpoints = lazy(() => import("../context/checkpoint-command.ts"));
const pins = lazy(() => import("../context/pins.ts"));
const browser = lazy(() => import("../history/browse.ts"));

/** Text for the user, if there is any. */
type Reply = string | undefined;

interface Subcommand {
  help: string;
  /** What follows the name. Without it, nothing may; in square brackets, nothing need. */
  usage?: string;
  complete?(typed: string): AutocompleteItem[];
  run(services: Services, ctx: ExtensionCommandContext, typed: string): Reply | Promise<Reply>;
}

const checkpoint: Subcommand = {
  help: "Make a checkpoint; words say what the agent's note should keep",
  usage: "[words]",
  run: async ({ runtime }, ctx, words) => (await checkpoints()).checkpointCommand(runtime, ctx, words),
};

const SUBCOMMANDS: Record<string, Subcommand> = {
  context: {
    help: "Show what fills the context, or read a checkpoint",
    usage: "[number]",
    run: async ({ runtime }, ctx, number) => (await context()).contextCommand(runtime, ctx, number),
  },
  checkpoint,
  prune: { ...checkpoint, help: "The same as /stow checkpoint" },
  pin: {
    help: "Keep a rule or a file in the agent's view",
    usage: "<text or path>",
    run: async ({ runtime }, ctx, typed) => (await pins()).pinCommand(runtime, ctx, typed),
  },
  unpin: {
    help: "Remove a pin",
    usage: "<number>",
    run: async ({ runtime }, ctx, number) => (await pins()).unpinCommand(runtime, ctx, number),
  },
  show: { help: "Show the settings and what is running", run: show },
  set: { help: "Change one setting", usage: "<key> <value>", complete: completeSet, run: set },
  path: { help: "Show where the settings file is", run: ({ runtime }) => describePath(runtime) },
  verify: { help: "Check whether rtk is installed and works", run: ({ rtk }, ctx) => rtk.verify(ctx.cwd) },
  stats: {
    help: "Explain the footer's cost, and each cache miss",
    run: async ({ stats }, ctx) => (await stats.load()).report(ctx),
  },
  "clear-stats": {
    help: "Count savings from zero",
    async run({ stats }, ctx) {
      (await stats.load()).clear();
      await stats.refreshFooter(ctx);
      return "Savings now count from zero.";
    },
  },
  cuts: {
    help: "List what was cut from tool results, and open one",
    usage: "[number]",
    run: async ({ runtime }, ctx, number) => (await cuts()).cutsCommand(runtime, ctx, number),
  },
  search: {
    help: "Browse this project's history, and put a hit into the editor",
    usage: "<words>",
    run: async ({ runtime }, ctx, words) => (await browser()).browse(runtime, ctx, words),
  },
  continue: {
    help: "Start a new session from an earlier one, of any agent",
    usage: "[id or latest]",
    run: async ({ runtime }, ctx, sessionId) => (await continuing()).continueCommand(runtime, ctx, sessionId),
  },
  reset: { help: "Put every setting back to its default", run: reset },
  help: { help: "List these commands", run: help },
};

const find = (name: string): Subcommand | undefined =>
  Object.hasOwn(SUBCOMMANDS, name) ? SUBCOMMANDS[name] : undefined;

function help(): string {
  const line = (form: string, text: string): string => `${`/stow ${form}`.padEnd(31)}${text}`;
  const lines = Object.entries(SUBCOMMANDS).map(([name, { usage = "", help }]) => line(`${name} ${usage}`, help));
  return [line("", "Open the settings screen"), ...lines].join("\n");
}

/** `rest` is absent until a space follows the name. */
function split(typed: string): { name: string; rest: string | undefined } {
  const { name = "", rest } = /^\s*(?<name>\S*)(?:\s+(?<rest>.*))?$/s.exec(typed)?.groups ?? {};
  return { name: name.toLowerCase(), rest };
}

/** What can follow `/stow`, given what has been typed. */
export function complete(typed: string): AutocompleteItem[] | null {
  const { name, rest } = split(typed);
  const items =
    rest === undefined
      ? Object.entries(SUBCOMMANDS)
          .filter(([label]) => label.startsWith(name))
          .map(([label, { help, usage }]) => ({
            value: usage?.startsWith("<") ? `${label} ` : label,
            label,
            description: help,
          }))
      : (find(name)?.complete?.(rest) ?? []).map((item) => ({ ...item, value: `${name} ${item.value}` }));
  // With nothing left to complete, Enter should submit the command.
  return items.some(({ value }) => value !== typed) ? items : null;
}

async function run(services: Services, ctx: ExtensionCommandContext, typed: string): Promise<Reply> {
  const { name, rest = "" } = split(typed.trim());
  if (!name) {
    if (ctx.mode === "tui") return (await screen()).openScreen(services, ctx);
    return `${await show(services, ctx)}\nThe settings screen needs pi's terminal interface. Use /stow set here.`;
  }
  const subcommand = find(name);
  if (!subcommand) throw new Error(`There is no /stow ${name}.\n${help()}`);
  if (rest && !subcommand.usage) throw new Error(`/stow ${name} takes no arguments.`);
  return subcommand.run(services, ctx, rest);
}

/** Runs a subcommand, and tells the user its reply or its error. */
export async function dispatch(services: Services, ctx: ExtensionCommandContext, typed: string): Promise<void> {
  try {
    const reply = await run(services, ctx, typed);
    if (reply) say(ctx, reply);
  } catch (error) {
    say(ctx, messageOf(error), "error");
  }
}
