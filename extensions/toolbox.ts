import type { ExtensionContext, ToolDefinition } from "@earendil-works/pi-coding-agent";
import type { TSchema } from "typebox";
import type { Feature, Runtime } from "./runtime.ts";

interface Offer {
  feature: Feature;
  name: string;
  register(): void;
}

/**
 * Registers tools once the session has started: pi exits if two extensions register one name at
 * load, and only later can we see what the others took.
 */
export class Toolbox {
  readonly #runtime: Runtime;
  readonly #offers: Offer[] = [];
  readonly #switchedOff = new Set<string>();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  offer<Params extends TSchema, Details>(feature: Feature, tool: ToolDefinition<Params, Details>): void {
    this.#offers.push({ feature, name: tool.name, register: () => this.#runtime.pi.registerTool(tool) });
  }

  /** Brings pi's tool list in line with the settings. Changes nothing if it already is. */
  sync(ctx: ExtensionContext): void {
    const { pi, ownTools } = this.#runtime;
    const known = new Set(pi.getAllTools().map((tool) => tool.name));
    const taken: string[] = [];
    for (const { feature, name, register } of this.#offers) {
      const wanted = this.#runtime.isOn(feature);
      if (ownTools.has(name)) this.#setActive(name, wanted);
      else if (wanted && known.has(name)) taken.push(name);
      else if (wanted) {
        register();
        ownTools.add(name);
      }
    }
    if (taken.length) {
      const notice = `another extension already provides ${taken.join(", ")}. Remove it to use pi-stow's.`;
      this.#runtime.warnOnce(ctx, "tool names", notice);
    }
  }

  /** Reactivates only what it deactivated, so the user's own choice of tools stands. */
  #setActive(name: string, wanted: boolean): void {
    const { pi } = this.#runtime;
    const active = pi.getActiveTools();
    if (wanted && this.#switchedOff.delete(name)) pi.setActiveTools([...active, name]);
    if (!wanted && active.includes(name)) {
      this.#switchedOff.add(name);
      pi.setActiveTools(active.filter((other) => other !== name));
    }
  }
}
