import type { Runtime } from "../runtime.ts";

/** The runtimes beside which another extension listens for pi's compaction. */
export const mayHaveRival = new WeakSet<Runtime>();

/** Why no checkpoint can be made now, if that is so. */
export function checkpointObstacle(runtime: Runtime): string | undefined {
  if (!runtime.isOn("pruning")) return "Pruning is off.";
  if (!runtime.canFetchBack) return "Pruning needs pi-stow's history_get among the active tools, as the way back.";
  if (!runtime.settings.pruning.checkpoints) return "Checkpoints are off.";
  return undefined;
}
