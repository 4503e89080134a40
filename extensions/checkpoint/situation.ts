import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { PlanSituation } from "../../lib/native.js";
import { modelOf } from "../model.ts";
import type { Runtime } from "../runtime.ts";
import { skillFolders } from "../skills.ts";
import { mayHaveRival } from "./availability.ts";
import { canWriteNote } from "./note-tool.ts";

/** What the planner is told, beside the transcript. */
export function situationOf(runtime: Runtime, ctx: ExtensionContext): PlanSituation {
  const { keepTurns, checkpoints, midTask, maxContextTokens } = runtime.settings.pruning;
  return {
    model: modelOf(runtime, ctx),
    keepTurns,
    maxContextTokens: typeof maxContextTokens === "number" ? { "*": maxContextTokens } : (maxContextTokens ?? {}),
    // Whoever switched pi's automatic compaction off does not want ours either.
    allowsCheckpoints: checkpoints && runtime.pi.getSettings().compaction?.enabled !== false,
    allowsMidTask: midTask,
    canWriteNote: canWriteNote(runtime),
    skillFolders: skillFolders(runtime),
    mayHaveRival: mayHaveRival.has(runtime),
    now: Date.now(),
    started: performance.timeOrigin,
  };
}
