import { lazy } from "../lazy.ts";
import type { Runtime } from "../runtime.ts";
import { compactRenderers } from "../tool-kit.ts";
import type { Toolbox } from "../toolbox.ts";
import { HAND_OVER_MESSAGE, renderHandOver } from "./hand-over.ts";
import { type GetArgs, getParameters, type SearchArgs, searchParameters } from "./parameters.ts";

const tools = lazy(() => import("./tools.ts"));

/** Offers `history_search` and `history_get`. */
export function registerHistory(runtime: Runtime, toolbox: Toolbox): void {
  runtime.pi.registerMessageRenderer(HAND_OVER_MESSAGE, renderHandOver);

  toolbox.offer("history", {
    name: "history_search",
    label: "Search history",
    description:
      'Search earlier messages, even compacted ones. "Quotes" match exactly. No query: list past sessions. ' +
      "file: turns that touched it. since: date or 7d. scope project: all sessions.",
    promptGuidelines: ["Use history_search before guessing at earlier details."],
    parameters: searchParameters,
    execute: async (_id, args, signal, _onUpdate, ctx) => (await tools()).search(runtime, ctx, args, signal),
    ...compactRenderers<SearchArgs>("history_search", (args) => args.query || args.file || "recent sessions"),
  });

  toolbox.offer("history", {
    name: "history_get",
    label: "Get from history",
    description:
      'Fetch an entry, cut output or session by id. lines: "9-40". matching: only lines with this text. ' +
      "offset: in chars. before/after: nearby entries.",
    parameters: getParameters,
    execute: async (_id, args, signal, _onUpdate, ctx) => (await tools()).get(runtime, ctx, args, signal),
    ...compactRenderers<GetArgs>("history_get", (args) => args.entryId),
  });
}
