import type { ToolResultEvent } from "@earendil-works/pi-coding-agent";
import type { Runtime } from "../runtime.ts";

/** The running scripts whose output is left to pi, because it may hold something that is never cut. */
export class ExactScripts {
  readonly #runtime: Runtime;
  readonly #callIds = new Set<string>();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** Looks at a call that the script `scriptId` made. */
  note(scriptId: string, { toolName, input }: ToolResultEvent, cwd: string): void {
    const { addon, ownTools } = this.#runtime;
    const kind = addon.toolKind(toolName);
    const isExact =
      // What pi-stow's own tools give is an original that is being fetched back, or is already short.
      ownTools.has(toolName) ||
      (kind === "shell" && addon.isCommandNeverCut(String(input.command))) ||
      (kind === "read" && addon.isFileNeverCut(String(input.path), cwd, [this.#runtime.paths.state]));
    if (isExact) this.#callIds.add(scriptId);
  }

  /** Whether the call that has just ended is such a script. */
  take(callId: string): boolean {
    return this.#callIds.delete(callId);
  }
}
