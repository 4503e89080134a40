import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { loadAddon } from "../lib/addon.cjs";
import type * as native from "../lib/native.js";
import { stowPaths } from "../lib/paths.cjs";
import { loadSettings } from "../lib/settings/file.ts";
import { DEFAULT_SETTINGS, type Settings } from "../lib/settings/schema.ts";
import { messageOf } from "./errors.ts";

export type Addon = typeof native;
export type Feature = "history" | "outputCompaction" | "pruning" | "web";

/** What the features share. They depend on this, never on each other. */
export class Runtime {
  readonly pi: ExtensionAPI;
  readonly paths = stowPaths(getAgentDir());
  /** Read it at each use: the settings screen replaces it. */
  settings: Settings = DEFAULT_SETTINGS;
  /** Calls, by id, whose command was rewritten to run under rtk. */
  readonly rewrittenCalls = new Set<string>();
  /** Our tools that are registered, as opposed to left to another extension. */
  readonly ownTools = new Set<string>();
  #addon: Addon | undefined;
  readonly #warned = new Set<string>();

  constructor(pi: ExtensionAPI) {
    this.pi = pi;
  }

  start(ctx: ExtensionContext): void {
    const { settings, problems } = loadSettings(this.paths);
    this.settings = settings;
    if (problems.length) this.warnOnce(ctx, "settings", problems.join(" "));
    try {
      if (settings.enabled) this.#addon = loadAddon();
    } catch (error) {
      this.warnOnce(ctx, "addon", `${messageOf(error)} Until then pi runs without it.`);
    }
  }

  /** Check {@link isOn} first. */
  get addon(): Addon {
    return loadAddon();
  }

  get store(): native.StoreOptions {
    return { dir: this.paths.store, maxBytes: this.settings.store.maxMegabytes * 1e6 };
  }

  /** False when the feature or everything is switched off, or there is no addon. */
  isOn(feature?: Feature): boolean {
    return this.#addon !== undefined && this.settings.enabled && (!feature || this.settings[feature].enabled);
  }

  /** Whether the model can call our `history_get`. If not, a marker has to give a file path. */
  get canFetchBack(): boolean {
    return this.ownTools.has("history_get") && this.pi.getActiveTools().includes("history_get");
  }

  /**
   * Whether pi-rtk-optimizer is loaded too, in which case rewriting and compaction are left to it:
   * whichever ran second would cut the other's result again. It is known by its `/rtk` command.
   */
  yieldsToOptimizer(ctx: ExtensionContext): boolean {
    const commands = this.pi.getCommands().filter((command) => command.source === "extension");
    const ownersOf = (name: RegExp): string[] =>
      commands.filter((command) => name.test(command.name)).map((command) => command.sourceInfo.path);
    const ours = ownersOf(/^stow(:\d+)?$/);
    if (ownersOf(/^rtk(:\d+)?$/).every((path) => ours.includes(path))) return false;
    const notice =
      "pi-rtk-optimizer is loaded, so rewriting and compaction are left to it. Remove it to use pi-stow's.";
    this.warnOnce(ctx, "pi-rtk-optimizer", notice);
    return true;
  }

  /** Tells the user, not the model, once per topic. */
  warnOnce(ctx: ExtensionContext, topic: string, message: string): void {
    if (this.#warned.has(topic)) return;
    this.#warned.add(topic);
    try {
      if (ctx.hasUI) ctx.ui.notify(`pi-stow: ${message}`, "warning");
      else console.error(`pi-stow: ${message}`);
    } catch {
      // pi invalidates a context when its session ends, and then nobody is left to tell.
    }
  }
}
