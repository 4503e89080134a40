// Keeps a planner in step with the active branch, by giving it only the entries that are new.
import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import type { PrunePlanner } from "../../lib/native.js";
import type { Runtime } from "../runtime.ts";

interface Followed {
  planner: PrunePlanner;
  sessionId: string;
  leafId: string | null;
  /** pi's labels belong to the session, so one set on another branch counts too. */
  entryCount: number;
}

const followed = new WeakMap<Runtime, Followed>();

export function plannerFor(runtime: Runtime, { sessionManager: session, cwd }: ExtensionContext): PrunePlanner {
  const last = followed.get(runtime);
  const [sessionId, leafId, entries] = [session.getSessionId(), session.getLeafId(), session.getEntries()];
  const added: SessionEntry[] = [];
  let id = leafId;
  while (id !== null && id !== last?.leafId && added.length < entries.length) {
    const entry = session.getEntry(id);
    if (!entry) break;
    added.push(entry);
    id = entry.parentId;
  }
  const continues = last?.sessionId === sessionId && id === last.leafId;
  const planner = continues ? last.planner : new runtime.addon.PrunePlanner(cwd);
  const labels = entries.slice(continues ? last.entryCount : 0).filter((entry) => entry.type === "label");
  followed.delete(runtime); // a planner that threw half-way is not used again
  for (const entry of [...(continues ? added.reverse() : session.getBranch()), ...labels]) {
    planner.push(JSON.stringify(entry));
  }
  followed.set(runtime, { planner, sessionId, leafId, entryCount: entries.length });
  return planner;
}
