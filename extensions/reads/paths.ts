// Which files must reach the model exactly.
import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve, sep } from "node:path";
import type { Runtime } from "../runtime.ts";

/** As pi's file tools read a path. */
export const absolutePath = (path: unknown, cwd: string): string =>
  resolve(
    cwd,
    String(path)
      .replace(/^@/, "")
      .replace(/^~(?=$|[/\\])/, () => homedir()),
  );

function withoutLinks(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}

const startsWith = (path: string, root: string): boolean => `${path}${sep}`.startsWith(`${root}${sep}`);

/** Skills are often linked into place, so either spelling counts. */
export const isWithin = (path: string, root: string): boolean =>
  startsWith(path, root) || startsWith(withoutLinks(path), withoutLinks(root));

function withAncestors(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...withAncestors(dirname(folder))];
}

/** pi's standard skill folders, and the skills that it loaded from packages, settings or flags. */
export function skillRoots({ pi, paths }: Runtime, cwd: string): string[] {
  const loaded = pi.getCommands().flatMap(({ source, sourceInfo }) => (source === "skill" ? [sourceInfo.path] : []));
  return [
    join(paths.agentDir, "skills"),
    join(cwd, ".pi", "skills"),
    ...[homedir(), ...withAncestors(cwd)].map((folder) => join(folder, ".agents", "skills")),
    ...loaded.map((path) => (basename(path) === "SKILL.md" ? dirname(path) : path)),
  ];
}
