// Ties what is stored to its session's life. The rules are in `src/store/`.
import { tmpdir } from "node:os";
import { basename, dirname, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Cancellation, OpenSession } from "../../lib/native.js";
import { messageOf } from "../errors.ts";
import type { Runtime } from "../runtime.ts";

/** A pi can stay open for weeks. Most of these rounds find that the day's cleaning is done. */
const ROUND_EVERY_MS = 6 * 3_600_000;
/** Lets a short run finish its cleaning, without making anyone wait long for pi to quit. */
const LONGEST_WAIT_AT_EXIT_MS = 1_000;
/** The name of a file in which pi keeps the whole of an output that it cut. */
const PIS_OUTPUT_FILE = /^pi-[a-z]+-[0-9a-f]{16}\.\w+$/;

/** Marks the session as open, and cleans in the background. Failures are silent: `pi-stow clean` reports them. */
function keepHouse(runtime: Runtime): void {
  let open: OpenSession | undefined;
  let cancellation: Cancellation | undefined;
  let round: Promise<void> | undefined;
  let timer: NodeJS.Timeout | undefined;

  function start(): void {
    if (cancellation || !runtime.isOn()) return;
    const { addon, sharedStore, paths } = runtime;
    const stop = new addon.Cancellation();
    cancellation = stop;
    try {
      open = new addon.OpenSession(sharedStore);
    } catch {
      // The store cannot be written, and the first attempt to store something says so.
    }
    const startRound = (): void => {
      round = addon.keepHouse(sharedStore, paths.runs, stop).catch(() => undefined);
    };
    startRound();
    timer = setInterval(startRound, ROUND_EVERY_MS).unref();
  }

  runtime.pi.on("session_start", start);
  // pi-stow may have been switched on since.
  runtime.pi.on("agent_start", start);
  runtime.pi.on("session_shutdown", async ({ reason }) => {
    clearInterval(timer);
    if (reason === "quit") await Promise.race([round, sleep(LONGEST_WAIT_AT_EXIT_MS, undefined, { ref: false })]);
    cancellation?.cancel();
    cancellation = undefined;
    open?.close();
  });
}

/** With `--no-session`, pi's own files of long outputs go with the run too. */
function removeOutputFilesWithRun(runtime: Runtime): void {
  const { pi } = runtime;
  const noted = new Set<string>();

  function note(details: unknown, ctx: ExtensionContext): void {
    const path = (details as { fullOutputPath?: unknown } | undefined)?.fullOutputPath;
    if (runtime.keepsSession || !runtime.isOn() || typeof path !== "string" || noted.has(path)) return;
    if (dirname(path) !== resolve(tmpdir()) || !PIS_OUTPUT_FILE.test(basename(path))) return;
    noted.add(path);
    try {
      runtime.unsavedRun.removeAtEnd(path);
    } catch (error) {
      runtime.warnOnce(ctx, "output files", `pi's files of long outputs will stay on disk: ${messageOf(error)}`);
    }
  }

  // After a timeout or a kill, only the updates have named the file.
  pi.on("tool_execution_update", (event, ctx) => note(event.partialResult?.details, ctx));
  pi.on("tool_result", (event, ctx) => note(event.details, ctx));
  // No event carries the result of a user's `!` command.
  pi.on("session_shutdown", (_event, ctx) => {
    if (runtime.keepsSession) return;
    for (const entry of ctx.sessionManager.getEntries()) {
      if (entry.type === "message" && entry.message.role === "bashExecution") note(entry.message, ctx);
    }
  });
}

/** Sees to it that nothing which is stored for a session outlives it for long. */
export function registerStore(runtime: Runtime): void {
  keepHouse(runtime);
  removeOutputFilesWithRun(runtime);
}
