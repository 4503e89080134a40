// Runs commands through rtk, if the user asks for that. Its parts are loaded only then.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { lazy } from "../lazy.ts";
import type { Runtime } from "../runtime.ts";
import type { Rewriting } from "./rewriting.ts";

const rewritingModule = lazy(() => import("./rewriting.ts"));

/** What `/stow` needs of rtk. */
export interface Rtk {
  /** Looks for rtk afresh, and says what it found. */
  verify(cwd: string): Promise<string>;
}

/** Follows the `mode` setting, which may change between any two turns. */
export function registerRtk(runtime: Runtime): Rtk {
  const { pi } = runtime;
  let rewriting: Rewriting | undefined;

  async function load(): Promise<Rewriting> {
    const { Rewriting } = await rewritingModule();
    rewriting ??= new Rewriting(runtime);
    return rewriting;
  }

  async function followMode(_event: unknown, ctx: ExtensionContext): Promise<undefined> {
    if (rewriting || (runtime.isOn() && runtime.settings.mode !== "off")) (await load()).followMode(ctx);
  }

  // pi settles a turn's tools after each of these. A turn_end handler would stop its cache warming.
  pi.on("before_agent_start", followMode);
  pi.on("message_end", followMode);
  pi.on("tool_call", (event, ctx) => rewriting?.noteCall(event, ctx));
  pi.on("tool_execution_end", ({ toolCallId }) => rewriting?.forgetCall(toolCallId));

  return { verify: async (cwd) => (await load()).verify(cwd) };
}
