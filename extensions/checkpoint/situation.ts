import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { PruneSituation } from "../../lib/native.js";
import { modelOf } from "../model.ts";
import type { Runtime } from "../runtime.ts";

export function situationOf(runtime: Runtime, ctx: ExtensionContext): PruneSituation {
  const { keepTurns, checkpoints } = runtime.settings.pruning;
  // Whoever switched pi's automatic compaction off does not want ours either.
  const allowsCheckpoints = checkpoints && runtime.pi.getSettings().compaction?.enabled !== false;
  return { model: modelOf(runtime, ctx), keepTurns, allowsCheckpoints, now: Date.now() };
}
