import { basename, dirname, join } from "node:path";
import type { Runtime } from "./runtime.ts";

/**
 * Where skills lie beside the folders that are known by name, such as `.pi/skills`: in pi's agent folder, and
 * wherever packages, settings or flags put them.
 */
export function skillFolders({ pi, paths }: Runtime): string[] {
  const loaded = pi.getCommands().flatMap(({ source, sourceInfo }) => (source === "skill" ? [sourceInfo.path] : []));
  const folders = loaded.map((path) => (basename(path) === "SKILL.md" ? dirname(path) : path));
  return [join(paths.agentDir, "skills"), ...folders];
}
