import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { messageOf } from "../errors.ts";
import { lazy } from "../lazy.ts";
import type { Runtime } from "../runtime.ts";
import type { Rewriter } from "./rewriter.ts";

const rewriter = lazy(() => import("./rewriter.ts"));
const windows = lazy(() => import("./windows.ts"));

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Starts no process, so a machine without rtk pays next to nothing. */
function findRtk(agentDir: string): string | undefined {
  // pi puts its own bin folder on the shell's PATH. A relative entry would let a project supply the program.
  const folders = [join(agentDir, "bin"), ...(process.env.PATH ?? "").split(delimiter)].filter(isAbsolute);
  return folders.map((folder) => join(folder, process.platform === "win32" ? "rtk.exe" : "rtk")).find(isProgram);
}

export interface Rtk {
  /** Looks for rtk afresh, and says what it found. */
  verify(cwd: string): Promise<string>;
}

export function registerRtk(runtime: Runtime): Rtk {
  const { pi, rewrittenCalls } = runtime;
  /** Undefined until the first command; resolves to undefined if there is no rtk. */
  let lookup: Promise<Rewriter | undefined> | undefined;

  async function lookUp(): Promise<Rewriter | undefined> {
    const path = findRtk(runtime.paths.agentDir);
    return path ? new (await rewriter()).Rewriter(runtime, path) : undefined;
  }

  pi.on("tool_call", async (event, ctx) => {
    const { mode, guardWhenRtkMissing } = runtime.settings;
    if (event.toolName !== "bash" || mode === "off" || !runtime.isOn() || event.parentToolCallId) return;
    const { input } = event;
    if (typeof input.command !== "string" || runtime.yieldsToOptimizer(ctx)) return;
    // pi blocks the call if this handler throws.
    try {
      if (runtime.addon.asksForRaw(input.command)) return;
      if (!lookup || (!guardWhenRtkMissing && !(await lookup))) lookup = lookUp();
      const outcome = await (await lookup)?.rewrite(input.command, ctx);
      if (outcome?.kind === "block") return { block: true, reason: outcome.reason };
      let command = outcome?.command ?? input.command;
      if (process.platform === "win32" && mode === "rewrite") {
        command = (await windows()).fixForWindows(command);
      }
      input.command = outcome ? outcome.prefix + command : command;
      if (outcome) rewrittenCalls.add(event.toolCallId);
    } catch (error) {
      runtime.warnOnce(ctx, "rtk", `rtk rewriting failed (${messageOf(error)}). Commands run unchanged.`);
    }
  });

  // A call that a later hook blocks has no result to compact.
  pi.on("tool_execution_end", ({ toolCallId }) => void rewrittenCalls.delete(toolCallId));

  return {
    async verify(cwd) {
      lookup = lookUp();
      return (await lookup)?.describe(cwd) ?? "rtk is not on the PATH. It is optional: commands run unchanged.";
    },
  };
}
