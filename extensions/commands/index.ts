import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { lazy } from "../lazy.ts";
import type { Services } from "./services.ts";

const subcommands = lazy(() => import("./subcommands.ts"));

/** Registers /stow and /rtk. Their code is loaded on first use. */
export function registerCommands(services: Services): void {
  const { pi } = services.runtime;
  const command: Parameters<ExtensionAPI["registerCommand"]>[1] = {
    description: "pi-stow's settings, context and bill",
    getArgumentCompletions: async (typed) => (await subcommands()).complete(typed),
    handler: async (typed, ctx) => (await subcommands()).dispatch(services, ctx, typed),
  };
  pi.registerCommand("stow", command);
  // pi would number two commands of one name, and only now can we see the other extensions'.
  pi.on("session_start", () => {
    if (pi.getCommands().some(({ name }) => name === "rtk")) return;
    pi.registerCommand("rtk", { ...command, description: "The same as /stow" });
  });
}
