import { existsSync, statSync } from "node:fs";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { SearchOptions } from "../../lib/native.js";
import { projectSessionDir } from "../../lib/paths.cjs";
import type { Runtime } from "../runtime.ts";

export type Sources = Pick<SearchOptions, "paths" | "jsonl" | "leafId" | "cwd" | "store">;

/** The current session first, and with `wholeProject` the other sessions of its working directory. */
export function sourcesOf(runtime: Runtime, ctx: ExtensionContext, wholeProject: boolean): Sources {
  const { sessionManager: session, cwd } = ctx;
  const candidates = wholeProject ? [session.getSessionDir(), projectSessionDir(runtime.paths.agentDir, cwd)] : [];
  const folders = candidates.filter((folder) => folder && existsSync(folder));
  const [file, leafId] = [session.getSessionFile(), session.getLeafId() ?? undefined];
  const shared = { leafId, cwd, store: runtime.store };
  if (file && leafId && statSync(file, { throwIfNoEntry: false })?.size)
    return { ...shared, paths: [file, ...folders] };

  // With --no-session, and before pi's first write, the entries exist only in memory.
  const header = { type: "session", id: session.getSessionId(), cwd };
  const jsonl = [header, ...session.getEntries()].map((entry) => JSON.stringify(entry)).join("\n");
  return { ...shared, paths: folders, jsonl };
}
