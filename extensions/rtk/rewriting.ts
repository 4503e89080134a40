// Turns rtk's decisions into what pi runs and what the user sees.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { ExtensionContext, ToolCallEvent } from "@earendil-works/pi-coding-agent";
import { findRtk } from "../../lib/programs.ts";
import { messageOf } from "../errors.ts";
import { WITHOUT_RENAME } from "../pi-internals.ts";
import type { Runtime } from "../runtime.ts";
import { BashStandIn, type Replacement } from "./bash.ts";
import { type Decision, Program } from "./program.ts";
import { fixForWindows, windowsEnv } from "./windows.ts";

/** A notice stays within two lines of a terminal. */
const NOTICE_CHARS = 160;

/** The state of rewriting in one session. */
export class Rewriting {
  readonly #runtime: Runtime;
  /** The model's own calls. A script's calls are not rewritten, since a program reads their output. */
  readonly #modelsCalls = new Set<string>();
  #standIn: BashStandIn | undefined;
  #program: Program | undefined;
  #hasLooked = false;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** Puts our bash in place while `mode` is `rewrite`, and takes it away otherwise. */
  followMode(ctx: ExtensionContext): void {
    if (this.#mode(ctx) !== "rewrite") {
      this.#standIn?.stepAside();
      return;
    }
    this.#standIn ??= new BashStandIn(this.#runtime.pi, ctx.cwd, (...call) => this.#replace(...call));
    if (!this.#standIn.takePlace() && this.#runtime.pi.getActiveTools().includes("bash")) {
      this.#runtime.warnOnce(ctx, "rtk and bash", "another extension runs bash, so commands do not go through rtk.");
    }
    if (this.#standIn.isStuck) this.#runtime.warnOnce(ctx, "rtk and bash", WITHOUT_RENAME);
  }

  /** Changes nothing, so that other extensions judge the command as the model wrote it. */
  async noteCall(event: ToolCallEvent, ctx: ExtensionContext): Promise<undefined> {
    if (event.toolName !== "bash" || event.parentToolCallId !== undefined) return;
    this.#modelsCalls.add(event.toolCallId);
    if (this.#mode(ctx) !== "suggest" || typeof event.input.command !== "string") return;
    const decision = await this.#decide(event.input.command, ctx);
    if (decision.kind === "keep") return;
    this.#notify(ctx, `rtk suggests: ${decision.kind === "block" ? decision.reason : decision.command}`);
  }

  forgetCall(callId: string): void {
    this.#modelsCalls.delete(callId);
    this.#runtime.rewrittenCalls.delete(callId);
  }

  /** Looks for rtk afresh, and says what it found. */
  async verify(cwd: string): Promise<string> {
    this.#lookForProgram();
    return this.#program?.describe(cwd) ?? "rtk is not on the PATH. It is optional: commands run unchanged.";
  }

  #mode(ctx: ExtensionContext): Runtime["settings"]["mode"] {
    const { mode } = this.#runtime.settings;
    return mode === "off" || !this.#runtime.isOn() || this.#runtime.yieldsToOptimizer(ctx) ? "off" : mode;
  }

  #lookForProgram(): void {
    const path = findRtk(this.#runtime.paths.agentDir);
    this.#program = path ? new Program(path) : undefined;
    this.#hasLooked = true;
  }

  /** Never fails: after a fault, the command runs as it is. */
  async #decide(command: string, ctx: ExtensionContext): Promise<Decision> {
    const { addon, settings } = this.#runtime;
    if (!this.#hasLooked || (!this.#program && !settings.guardWhenRtkMissing)) this.#lookForProgram();
    try {
      if (!this.#program || addon.asksForRaw(command)) return { kind: "keep" };
      const decision = await this.#program.decide(command, ctx.cwd, ctx.signal);
      const changesMeaning = decision.kind === "rewrite" && !addon.rewriteKeepsMeaning(command, decision.command);
      return changesMeaning ? { kind: "keep" } : decision;
    } catch (error) {
      this.#runtime.warnOnce(ctx, "rtk", `${messageOf(error)} Commands run unchanged. /stow verify tries it again.`);
      return { kind: "keep" };
    }
  }

  async #replace(callId: string, written: string, ctx: ExtensionContext): Promise<Replacement | undefined> {
    if (!this.#modelsCalls.has(callId) || this.#mode(ctx) !== "rewrite") return undefined;
    const decision = await this.#decide(written, ctx);
    if (decision.kind === "block") throw new Error(decision.reason);

    const replacement: Replacement = { command: written, env: {} };
    const records = decision.kind === "rewrite" && this.#placesOfRecords(ctx);
    if (records) {
      replacement.command = decision.command;
      replacement.env = records;
      this.#runtime.rewrittenCalls.add(callId);
      if (this.#runtime.settings.showRewriteNotifications) this.#notify(ctx, `Rewritten: ${decision.command}`);
    }
    if (process.platform !== "win32" || this.#runtime.addon.asksForRaw(written)) return replacement;
    return { command: fixForWindows(replacement.command), env: { ...windowsEnv(), ...replacement.env } };
  }

  /** Keeps the agent's commands out of the user's own rtk history, and all that rtk records within an unsaved run. */
  #placesOfRecords(ctx: ExtensionContext): NodeJS.ProcessEnv | undefined {
    const { keepsSession } = this.#runtime;
    if (keepsSession && process.env.RTK_DB_PATH) return {};
    try {
      const folder = join(this.#runtime.dataDir, "rtk");
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      const history = { RTK_DB_PATH: join(folder, "history.db") };
      if (keepsSession) return history;
      return { ...history, RTK_RECALL_DB: join(folder, "recall.db"), RTK_TEE_DIR: join(folder, "tee") };
    } catch (error) {
      this.#runtime.warnOnce(ctx, "rtk", `rtk has no folder (${messageOf(error)}). Commands run unchanged.`);
      return undefined;
    }
  }

  #notify(ctx: ExtensionContext, message: string): void {
    if (!ctx.hasUI) return;
    const { redact, oneLine } = this.#runtime.addon;
    ctx.ui.notify(oneLine(redact(message), NOTICE_CHARS), "info");
  }
}
