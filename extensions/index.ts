import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { registerCheckpoints } from "./checkpoint/index.ts";
import { registerCommands } from "./commands/index.ts";
import { registerCompaction } from "./compaction/index.ts";
import { registerHistory } from "./history/index.ts";
import { registerReads } from "./reads/index.ts";
import { registerRtk } from "./rtk/index.ts";
import { Runtime } from "./runtime.ts";
import { registerStats } from "./stats/index.ts";
import { registerStore } from "./store/index.ts";
import { Toolbox } from "./toolbox.ts";
import { registerWeb } from "./web/index.ts";

export default function piStow(pi: ExtensionAPI): void {
  const runtime = new Runtime(pi);
  const toolbox = new Toolbox(runtime);
  // Registered first, so that every feature's own handler sees the settings and the addon.
  pi.on("session_start", (_event, ctx) => {
    runtime.start(ctx);
    toolbox.sync(ctx);
  });

  registerStore(runtime);
  registerHistory(runtime, toolbox);

  const rtk = registerRtk(runtime);

  registerCompaction(runtime);
  registerReads(runtime);

  registerWeb(runtime, toolbox);

  registerCheckpoints(runtime, toolbox);

  registerCommands({ runtime, toolbox, rtk, stats: registerStats(runtime) });
}
