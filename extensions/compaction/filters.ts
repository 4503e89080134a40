import { existsSync } from "node:fs";
import { join } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Runtime } from "../runtime.ts";

/** The folders of the user's filters. A project's could hide lines from the model, so they need pi's trust. */
export function filterFolders(runtime: Runtime, ctx: ExtensionContext): string[] {
  const ofProject = ctx.isProjectTrusted() ? [join(ctx.cwd, ".pi", "stow", "filters")] : [];
  return [runtime.paths.filters, ...ofProject].filter((folder) => existsSync(folder));
}
