import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { harmless } from "../../lib/harmless.ts";
import type { Rtk } from "../rtk/index.ts";
import type { Runtime } from "../runtime.ts";
import type { Stats } from "../stats/index.ts";
import type { Toolbox } from "../toolbox.ts";

/** What the subcommands act on. */
export interface Services {
  runtime: Runtime;
  toolbox: Toolbox;
  rtk: Rtk;
  stats: Stats;
}

/** Tells the user, not the model. A message may quote a file. */
export function say(ctx: ExtensionContext, message: string, level: "info" | "error" = "info"): void {
  if (ctx.hasUI) ctx.ui.notify(harmless(message), level);
  else console.error(harmless(message));
}

/** Puts the settings file into effect. */
export function applySettings({ runtime, toolbox, stats }: Services, ctx: ExtensionContext): void {
  runtime.start(ctx);
  toolbox.sync(ctx);
  void stats.refreshFooter(ctx);
}
