import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { messageOf } from "../errors.ts";
import { lazy } from "../lazy.ts";
import { type Services, say } from "./services.ts";
import { completeSet, describePath, reset, set, show } from "./settings.ts";

const screen = lazy(() => import("./screen.ts"));
const cuts = lazy(() => import("../cuts/command.ts"));
const checkpoints = lazy(() => import("../checkpoint/command.ts"));
const continuing = lazy(() => import("../history/continue.ts"));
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

const SUBCOMMANDS: Record<string, Subcommand> = {
  show: { help: "Show the settings and what is running", run: show },
  set: { help: "Change one setting", usage: "<key> <value>", complete: completeSet, run: set },
  path: { help: "Show where the settings file is", run: ({ runtime }) => describePath(runtime) },
  verify: { help: "Check whether rtk is installed and works", run: ({ rtk }, ctx) => rtk.verify(ctx.cwd) },
  stats: { help: "Show this session's savings", run: async ({ stats }, ctx) => (await stats.load()).report(ctx) },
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
  prune: {
    help: "The same as /stow checkpoint",
    run: async ({ runtime }, ctx) => (await checkpoints()).checkpointCommand(runtime, ctx),
  },
  checkpoint: {
    help: "Preview a checkpoint of the work so far, and apply it",
    run: async ({ runtime }, ctx) => (await checkpoints()).checkpointCommand(runtime, ctx),
  },
  search: {
    help: "Browse this project's history, and put a hit into the editor",
    usage: "<words>",
    run: async ({ runtime }, ctx, words) => (await browser()).browse(runtime, ctx, words),
  },
  continue: {
    help: "Start a new session from an earlier one, of any agent",
    usage: "[session id]",
    run: async ({ runtime }, ctx, sessionId) => (await continuing()).continueCommand(runtime, ctx, sessionId),
  },
  reset: { help: "Put every setting back to its default", run: reset },
  help: { help: "List these commands", run: help },
};

const find = (name: string): Subcommand | undefined =>
  Object.hasOwn(SUBCOMMANDS, name) ? SUBCOMMANDS[name] : undefined;

function help(): string {
  const line = (form: string, text: string): string => `${`/stow ${form}`.padEnd(26)}${text}`;
  const lines = Object.entries(SUBCOMMANDS).map(([name, { usage = "", help }]) => line(`${name} ${usage}`, help));
  return [line("", "Open the settings screen"), ...lines].join("\n");
}

function split(typed: string): [name: string, rest: string | undefined] {
  const [, name = "", rest] = /^\s*(\S*)(?:\s+(.*))?$/s.exec(typed) ?? [];
  return [name.toLowerCase(), rest];
}

export function complete(typed: string): AutocompleteItem[] | null {
  const [name, rest] = split(typed);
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
  const [name, rest = ""] = split(typed.trim());
  if (!name) {
    if (ctx.mode === "tui") return (await screen()).openScreen(services, ctx);
    return `${await show(services, ctx)}\nThe settings screen needs pi's terminal interface. Use /stow set here.`;
  }
  const subcommand = find(name);
  if (!subcommand) throw new Error(`There is no /stow ${name}.\n${help()}`);
  if (rest && !subcommand.usage) throw new Error(`/stow ${name} takes no arguments.`);
  return subcommand.run(services, ctx, rest);
}

export async function dispatch(services: Services, ctx: ExtensionCommandContext, typed: string): Promise<void> {
  try {
    const reply = await run(services, ctx, typed);
    if (reply) say(ctx, reply);
  } catch (error) {
    say(ctx, messageOf(error), "error");
  }
}
