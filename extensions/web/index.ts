import type { AgentToolUpdateCallback, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Static, TSchema } from "typebox";
import { lazy } from "../lazy.ts";
import type { Runtime } from "../runtime.ts";
import { compactRenderers, type Summary } from "../tool-kit.ts";
import type { Toolbox } from "../toolbox.ts";
import type { Call, Result } from "./call.ts";
import * as parameters from "./parameters.ts";

const tools = lazy(() => import("./tools.ts"));
type Tools = Awaited<ReturnType<typeof tools>>;

interface WebTool<Params extends TSchema> {
  name: string;
  label: string;
  description: string;
  parameters: Params;
  subjectOf(args: Partial<Static<Params>>): unknown;
  pick(loaded: Tools): (call: Call, args: Static<Params>) => Promise<Result>;
}

/** Offers the five tools. Their code is loaded at the first call. */
export function registerWeb(runtime: Runtime, toolbox: Toolbox): void {
  // `/new` and `/reload` end the session under a running call, which must then stop and stay silent.
  let session = new AbortController();
  runtime.pi.on("session_shutdown", () => {
    session.abort();
    session = new AbortController();
  });

  function offer<Params extends TSchema>({ subjectOf, pick, ...tool }: WebTool<Params>): void {
    async function execute(
      _id: string,
      args: Static<Params>,
      outer: AbortSignal | undefined,
      onUpdate: AgentToolUpdateCallback<Summary> | undefined,
      ctx: ExtensionContext,
    ): Promise<Result> {
      const signal = AbortSignal.any(outer ? [outer, session.signal] : [session.signal]);
      signal.throwIfAborted();
      const loaded = await tools();
      return loaded.run({ runtime, ctx, signal, onUpdate }, (call) => pick(loaded)(call, args));
    }
    toolbox.offer("web", { ...tool, execute, ...compactRenderers(tool.name, subjectOf) });
  }

  offer({
    name: "web_search",
    label: "Search the web",
    description: 'Search the web; returns a cited brief. In domainFilter, "-x.com" excludes.',
    parameters: parameters.webSearch,
    subjectOf: (args) => args.query || args.queries,
    pick: (loaded) => loaded.webSearch,
  });
  offer({
    name: "code_search",
    label: "Search for code",
    description: "Search the web for code and API examples.",
    parameters: parameters.codeSearch,
    subjectOf: (args) => args.query,
    pick: (loaded) => loaded.codeSearch,
  });
  offer({
    name: "documentation_search",
    label: "Search documentation",
    description: "Query a library's current docs, by name or libraryId (/owner/repo).",
    parameters: parameters.documentationSearch,
    subjectOf: (args) => `${args.libraryId || args.library || ""} ${args.query ?? ""}`,
    pick: (loaded) => loaded.documentationSearch,
  });
  offer({
    name: "fetch_content",
    label: "Fetch",
    description:
      "Fetch pages or clone GitHub repos. Give a question to get the passages that answer it, else an outline.",
    parameters: parameters.fetchContent,
    subjectOf: (args) => args.url || args.urls,
    pick: (loaded) => loaded.fetchContent,
  });
  offer({
    name: "get_search_content",
    label: "Read a stored page",
    description: "Read the whole text behind a web brief. sourceIndex is n of [Sn]; query asks it a new question.",
    parameters: parameters.getSearchContent,
    subjectOf: (args) => `${args.responseId ?? ""} ${args.textSearch ?? args.section ?? args.query ?? ""}`,
    pick: (loaded) => loaded.getSearchContent,
  });
}
