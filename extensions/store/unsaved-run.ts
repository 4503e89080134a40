import type { UnsavedRun } from "../../lib/native.js";

/** `/reload` loads this module afresh while the conversation goes on, so the run is kept on the process. */
const RUNS = Symbol.for("pi-stow.unsaved-runs");
const host = globalThis as { [RUNS]?: Map<string, UnsavedRun> };

/** This process's folder for what must not outlive it. It is made on first use, and removed at exit. */
export function unsavedRun(Run: typeof UnsavedRun, runsDir: string): UnsavedRun {
  host[RUNS] ??= new Map();
  const known = host[RUNS].get(runsDir);
  if (known) return known;
  const run = new Run(runsDir);
  host[RUNS].set(runsDir, run);
  process.once("exit", () => run.end());
  return run;
}
