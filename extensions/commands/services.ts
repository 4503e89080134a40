import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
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

/** Tells the user, not the model. */
export function say(ctx: ExtensionContext, message: string, level: "info" | "error" = "info"): void {
  if (ctx.hasUI) ctx.ui.notify(message, level);
  else console.error(message);
}

/** Puts the settings file into effect. */
export function applySettings({ runtime, toolbox, stats }: Services, ctx: ExtensionContext): void {
  runtime.start(ctx);
  toolbox.sync(ctx);
  void stats.refreshFooter(ctx);
}
