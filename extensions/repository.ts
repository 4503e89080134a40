import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { askGit } from "../lib/git.cjs";
import type { RepositoryState } from "../lib/native.js";
import type { Runtime } from "./runtime.ts";

/** An extension that replaces a shell may run it in a container or on another machine, with other files. */
function runsLocally({ pi, addon, ownTools }: Runtime): boolean {
  const tools = pi.getAllTools();
  const ours = tools.find(({ name }) => ownTools.has(name))?.sourceInfo.path;
  const shells = tools.filter(({ name }) => addon.toolKind(name) === "shell");
  return shells.every(({ sourceInfo }) => sourceInfo.source === "builtin" || sourceInfo.path === ours);
}

/** How the project's repository stands, if git may be asked and answers. */
export async function repositoryOf(runtime: Runtime, ctx: ExtensionContext): Promise<RepositoryState | undefined> {
  return ctx.isProjectTrusted() && runsLocally(runtime) ? askGit(ctx.cwd) : undefined;
}
