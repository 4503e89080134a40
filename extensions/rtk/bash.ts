// Stands in for pi's bash tool, to change a command after every permission extension has judged it.
import { createBashToolDefinition, type ExtensionAPI, type ExtensionContext } from "@earendil-works/pi-coding-agent";
import { expandHome } from "../../lib/paths.cjs";
import { renameTool } from "../pi-internals.ts";

type Bash = ReturnType<typeof createBashToolDefinition>;

/** What runs in a command's place. */
export interface Replacement {
  command: string;
  /** Added to the shell's environment. */
  env: NodeJS.ProcessEnv;
}

/** Undefined runs the command as it is. An error becomes the call's result. */
export type Replace = (callId: string, command: string, ctx: ExtensionContext) => Promise<Replacement | undefined>;

/** pi's own bash under the user's settings, with a replacement put in by pi's spawn hook. */
function pisBash(pi: ExtensionAPI, cwd: string, written: string, replacement: Replacement | undefined): Bash {
  const { shellCommandPrefix, shellPath } = pi.getSettings();
  return createBashToolDefinition(cwd, {
    commandPrefix: shellCommandPrefix,
    shellPath: shellPath && expandHome(shellPath),
    spawnHook(spawn) {
      if (!replacement) return spawn;
      const prefix = spawn.command.slice(0, spawn.command.length - written.length);
      return { ...spawn, command: prefix + replacement.command, env: { ...spawn.env, ...replacement.env } };
    },
  });
}

/**
 * Of two extensions' tools with one name, pi runs the first one's and hides the other, even if that is a sandbox
 * which registers later. So this steps aside before every turn and every command, to see whose bash lies beneath.
 */
export class BashStandIn {
  readonly #pi: ExtensionAPI;
  readonly #tool: Bash;
  #isInPlace = false;
  /** pi did not let it step aside, so it stays where it is. */
  isStuck = false;

  constructor(pi: ExtensionAPI, cwd: string, replace: Replace) {
    this.#pi = pi;
    this.#tool = {
      ...createBashToolDefinition(cwd),
      execute: async (callId, args, signal, onUpdate, ctx) => {
        if (!this.takePlace()) throw new Error("Nothing was run: bash has just been replaced. Run the command again.");
        const replacement = await replace(callId, args.command, ctx);
        return pisBash(pi, cwd, args.command, replacement).execute(callId, args, signal, onUpdate, ctx);
      },
    };
  }

  /** Takes the place of pi's own bash, and of no other. Returns whether it did. */
  takePlace(): boolean {
    this.stepAside();
    if (this.isStuck) return true;
    const beneath = this.#pi.getAllTools().find((tool) => tool.name === "bash");
    // A program that embeds pi can give it another built-in bash, which then has no guidelines.
    const isPis =
      beneath?.sourceInfo.source === "builtin" &&
      String(beneath.promptGuidelines) === String(this.#tool.promptGuidelines);
    if (isPis) this.#register(true);
    return isPis;
  }

  /** Gives the name back to pi, or to the extension that wants it. */
  stepAside(): void {
    if (this.#isInPlace && !this.isStuck) this.#register(false);
  }

  #register(isInPlace: boolean): void {
    const active = this.#pi.getActiveTools();
    this.#tool.exposure = isInPlace ? "direct" : "hidden";
    const isRenamed = renameTool(this.#pi, this.#tool, isInPlace ? "bash" : "stow_bash");
    this.isStuck = !isInPlace && !isRenamed;
    // A registration switches all of `--tools` back on, also those that another extension switched off.
    if (String(this.#pi.getActiveTools()) !== String(active)) this.#pi.setActiveTools(active);
    this.#isInPlace = isInPlace;
  }
}
