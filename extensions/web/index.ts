import type { AgentToolUpdateCallback, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Static, type TSchema, Type } from "typebox";
import { lazy } from "../lazy.ts";
import type { Runtime } from "../runtime.ts";
import { compactRenderers, oneOf, type Summary } from "../tool-kit.ts";
import type { Toolbox } from "../toolbox.ts";
import type { Call, Result } from "./call.ts";

const tools = lazy(() => import("./tools.ts"));
type Tools = Awaited<ReturnType<typeof tools>>;

const { Optional } = Type;
const [text, texts, integer] = [Optional(Type.String()), Optional(Type.Array(Type.String())), Optional(Type.Integer())];

const webSearch = Type.Object({
  query: text,
  queries: texts,
  numResults: integer,
  domainFilter: texts,
  recencyFilter: Optional(oneOf("day", "week", "month", "year")),
});
const codeSearch = Type.Object({ query: Type.String(), maxTokens: integer });
const documentationSearch = Type.Object({ library: text, libraryId: text, query: text });
const fetchContent = Type.Object({
  url: text,
  urls: texts,
  question: text,
  maxCharacters: integer,
  forceClone: Optional(Type.Boolean()),
});
const getSearchContent = Type.Object({
  responseId: Type.String(),
  sourceIndex: integer,
  urlIndex: integer,
  queryIndex: integer,
  url: text,
  query: text,
  offset: integer,
  section: text,
  textSearch: text,
  occurrence: integer,
  contextCharacters: integer,
  maxCharacters: integer,
});

export type WebSearchArgs = Static<typeof webSearch>;
export type CodeSearchArgs = Static<typeof codeSearch>;
export type DocumentationArgs = Static<typeof documentationSearch>;
export type FetchArgs = Static<typeof fetchContent>;
export type ReadArgs = Static<typeof getSearchContent>;

interface WebTool<Params extends TSchema> {
  name: string;
  label: string;
  description: string;
  parameters: Params;
  subjectOf(args: Partial<Static<Params>>): unknown;
  pick(loaded: Tools): (call: Call, args: Static<Params>) => Promise<Result>;
}

export function registerWeb(runtime: Runtime, toolbox: Toolbox): void {
  // `/new` and `/reload` end the session under a running call, which must then stop and stay silent.
  const running = new Set<AbortController>();
  runtime.pi.on("session_shutdown", () => {
    for (const call of running) call.abort();
  });

  function offer<Params extends TSchema>({ subjectOf, pick, ...tool }: WebTool<Params>): void {
    async function execute(
      _id: string,
      args: Static<Params>,
      outer: AbortSignal | undefined,
      onUpdate: AgentToolUpdateCallback<Summary> | undefined,
      ctx: ExtensionContext,
    ): Promise<Result> {
      const own = new AbortController();
      const abort = (): void => own.abort();
      outer?.throwIfAborted();
      outer?.addEventListener("abort", abort);
      running.add(own);
      try {
        const loaded = await tools();
        return await loaded.run({ runtime, ctx, signal: own.signal, onUpdate }, (call) => pick(loaded)(call, args));
      } finally {
        outer?.removeEventListener("abort", abort);
        running.delete(own);
      }
    }
    toolbox.offer("web", { ...tool, execute, ...compactRenderers(tool.name, subjectOf) });
  }

  offer({
    name: "web_search",
    label: "Search the web",
    description: 'Search the web; returns a cited brief. In domainFilter, "-x.com" excludes.',
    parameters: webSearch,
    subjectOf: (args) => args.query || args.queries,
    pick: (loaded) => loaded.webSearch,
  });
  offer({
    name: "code_search",
    label: "Search for code",
    description: "Search the web for code and API examples.",
    parameters: codeSearch,
    subjectOf: (args) => args.query,
    pick: (loaded) => loaded.codeSearch,
  });
  offer({
    name: "documentation_search",
    label: "Search documentation",
    description: "Query a library's current docs, by name or libraryId (/owner/repo).",
    parameters: documentationSearch,
    subjectOf: (args) => `${args.libraryId || args.library || ""} ${args.query ?? ""}`,
    pick: (loaded) => loaded.documentationSearch,
  });
  offer({
    name: "fetch_content",
    label: "Fetch",
    description:
      "Fetch pages or clone GitHub repos. Give a question to get the passages that answer it, else an outline.",
    parameters: fetchContent,
    subjectOf: (args) => args.url || args.urls,
    pick: (loaded) => loaded.fetchContent,
  });
  offer({
    name: "get_search_content",
    label: "Read a stored page",
    description: "Read the whole text behind a web brief. sourceIndex is n of [Sn]; query asks it a new question.",
    parameters: getSearchContent,
    subjectOf: (args) => `${args.responseId ?? ""} ${args.textSearch ?? args.section ?? args.query ?? ""}`,
    pick: (loaded) => loaded.getSearchContent,
  });
}
