// Where pi keeps sessions, for commands that are given no path.
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expandHome, projectSessionDir, stowPaths } from "../../lib/paths.cjs";

function sessionDirIn(settingsFile: string): string | undefined {
  try {
    const { sessionDir } = JSON.parse(readFileSync(settingsFile, "utf8")) as { sessionDir?: unknown };
    return typeof sessionDir === "string" ? sessionDir : undefined;
  } catch {
    return undefined; // pi's file, and pi's to complain about
  }
}

/** The folders that exist. One that the user chose may also hold other projects' sessions. */
export function sessionFolders(allProjects: boolean): string[] {
  const { agentDir } = stowPaths();
  const chosen =
    process.env.PI_CODING_AGENT_SESSION_DIR ||
    (sessionDirIn(join(".pi", "settings.json")) ?? sessionDirIn(join(agentDir, "settings.json")));
  const standard = allProjects ? join(agentDir, "sessions") : projectSessionDir(agentDir, process.cwd());
  return [standard, ...(chosen ? [resolve(expandHome(chosen))] : [])].filter((folder) => existsSync(folder));
}

export function requireSessionFolders(allProjects: boolean, otherwise: string): string[] {
  const folders = sessionFolders(allProjects);
  if (folders.length) return folders;
  throw new Error(
    `pi has no sessions ${allProjects ? `in ${stowPaths().agentDir}` : `for ${process.cwd()}`}. ${otherwise}`,
  );
}
