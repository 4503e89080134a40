import { type Static, Type } from "typebox";
import { lazy } from "../lazy.ts";
import type { Runtime } from "../runtime.ts";
import { compactRenderers, oneOf } from "../tool-kit.ts";
import type { Toolbox } from "../toolbox.ts";

const tools = lazy(() => import("./tools.ts"));

const { Optional } = Type;
const scope = Optional(oneOf("branch", "all", "project"));

const searchParameters = Type.Object({
  query: Type.String(),
  role: Optional(oneOf("any", "user", "assistant", "toolResult", "bashExecution", "custom", "summary")),
  scope,
  includeToolResults: Optional(Type.Boolean()),
  includeBashOutput: Optional(Type.Boolean()),
  limit: Optional(Type.Integer()),
});

const getParameters = Type.Object({
  entryId: Type.String(),
  before: Optional(Type.Integer()),
  after: Optional(Type.Integer()),
  scope,
  maxChars: Optional(Type.Integer()),
  offset: Optional(Type.Integer()),
  textSearch: Optional(Type.String()),
});

export type SearchArgs = Static<typeof searchParameters>;
export type GetArgs = Static<typeof getParameters>;

export function registerHistory(runtime: Runtime, toolbox: Toolbox): void {
  // pi 0.73 writes the calling message to the file before a tool runs only if this event has a handler.
  runtime.pi.on("tool_call", () => undefined);

  toolbox.offer("history", {
    name: "history_search",
    label: "Search history",
    description:
      'Ranked search of earlier messages, even compacted ones. "Quoted text" must match exactly. ' +
      "scope: branch (default), all branches, or the project's sessions.",
    promptGuidelines: ["Use history_search before guessing at earlier details, then history_get for exact wording."],
    parameters: searchParameters,
    execute: async (_id, args, signal, _onUpdate, ctx) => (await tools()).search(runtime, ctx, args, signal),
    ...compactRenderers<SearchArgs>("history_search", (args) => args.query),
  });

  toolbox.offer("history", {
    name: "history_get",
    label: "Get from history",
    description:
      "Fetch an entry by id, or cut output by handle. before/after add nearby entries; textSearch jumps to text.",
    parameters: getParameters,
    execute: async (_id, args, signal, _onUpdate, ctx) => (await tools()).get(runtime, ctx, args, signal),
    ...compactRenderers<GetArgs>("history_get", (args) => args.entryId),
  });
}
