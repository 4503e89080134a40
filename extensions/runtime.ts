import { join, resolve } from "node:path";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { loadAddon } from "../lib/addon.cjs";
import { harmless } from "../lib/harmless.ts";
import type * as native from "../lib/native.js";
import { stowPaths } from "../lib/paths.cjs";
import { loadSettings } from "../lib/settings/file.ts";
import { DEFAULT_SETTINGS, type Settings } from "../lib/settings/schema.ts";
import { messageOf } from "./errors.ts";
import { unsavedRun } from "./store/unsaved-run.ts";

/** The native core's exports. */
export type Addon = typeof native;
/** A section of the settings with an `enabled` switch. */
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
  #sessionFile: string | undefined;
  readonly #warned = new Set<string>();

  constructor(pi: ExtensionAPI) {
    this.pi = pi;
  }

  /** Reads the settings and loads the addon, at the start of a session and after a change of settings. */
  start(ctx: ExtensionContext): void {
    const sessionFile = ctx.sessionManager.getSessionFile();
    this.#sessionFile = sessionFile && resolve(sessionFile);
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

  /** False with `--no-session`, when nothing of the run may be on disk once pi has ended. */
  get keepsSession(): boolean {
    return this.#sessionFile !== undefined;
  }

  /** What goes when pi ends. Only for a run that keeps no session. */
  get unsavedRun(): native.UnsavedRun {
    return unsavedRun(this.addon.UnsavedRun, this.paths.runs);
  }

  /** The folder for whatever this session fetches or records. */
  get dataDir(): string {
    return this.keepsSession ? this.paths.state : this.unsavedRun.folder;
  }

  /** The store that all of the user's saved sessions share. Features use {@link store}. */
  get sharedStore(): native.StoreOptions {
    return {
      dir: this.paths.store,
      maxBytes: this.settings.store.maxMegabytes * 1e6,
      session: this.#sessionFile,
      sessionFolders: [join(this.paths.agentDir, "sessions")],
    };
  }

  /** Where this session's originals are put, and all originals are read. */
  get store(): native.StoreOptions {
    const shared = this.sharedStore;
    if (this.keepsSession) return shared;
    return { dir: join(this.dataDir, "store"), maxBytes: shared.maxBytes, fallbackDir: shared.dir };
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

  /** Tells the user, not the model, once per topic. The message may quote a file. */
  warnOnce(ctx: ExtensionContext, topic: string, message: string): void {
    if (this.#warned.has(topic)) return;
    this.#warned.add(topic);
    const warning = `pi-stow: ${harmless(message)}`;
    try {
      if (ctx.hasUI) ctx.ui.notify(warning, "warning");
      else console.error(warning);
    } catch {
      // pi invalidates a context when its session ends, and then nobody is left to tell.
    }
  }
}
