import { existsSync, statSync } from "node:fs";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { SearchOptions } from "../../lib/native.js";
import { usualSessions } from "../../lib/sessions.cjs";
import type { Runtime } from "../runtime.ts";

export type Sources = Pick<SearchOptions, "paths" | "jsonl" | "leafId" | "cwd" | "store">;

/** Other agents' folders are among them only if the user has switched that on. */
export function projectFolders(runtime: Runtime, { sessionManager, cwd }: ExtensionContext): string[] {
  const agent = runtime.settings.history.otherAgents ? "all" : "pi";
  const own = sessionManager.getSessionDir();
  const { paths } = usualSessions({ agent, cwd, agentDir: runtime.paths.agentDir });
  return own && existsSync(own) ? [own, ...paths] : paths;
}

/** The current session first, and with `wholeProject` the other sessions of its repository. */
export function sourcesOf(runtime: Runtime, ctx: ExtensionContext, wholeProject: boolean): Sources {
  const { sessionManager: session, cwd } = ctx;
  const folders = wholeProject ? projectFolders(runtime, ctx) : [];
  const file = session.getSessionFile();
  const leafId = session.getLeafId() ?? undefined;
  const shared = { leafId, cwd, store: runtime.store };
  if (file && leafId && statSync(file, { throwIfNoEntry: false })?.size)
    return { ...shared, paths: [file, ...folders] };

  // With --no-session, and before pi's first write, the entries exist only in memory.
  const header = { type: "session", id: session.getSessionId(), cwd };
  const jsonl = [header, ...session.getEntries()].map((entry) => JSON.stringify(entry)).join("\n");
  return { ...shared, paths: folders, jsonl };
}

/**
 * The entries that only ask what a search is to answer: the prompt being answered, and the replies since then that
 * search. What a compaction has taken out of the context may be looked for again.
 */
export function askingEntries({ sessionManager: session }: ExtensionContext): string[] {
  const ids: string[] = [];
  for (let entry = session.getLeafEntry(); entry; entry = session.getEntry(entry.parentId ?? "")) {
    const message = entry.type === "message" ? entry.message : undefined;
    if (entry.type === "compaction") break;
    if (message?.role === "user") return [...ids, entry.id];
    const blocks = message?.role === "assistant" ? message.content : [];
    if (blocks.some((block) => block.type === "toolCall" && block.name === "history_search")) ids.push(entry.id);
  }
  return ids;
}
