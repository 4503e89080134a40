// The Node API. Its checks and lib/index.d.cts come from here, so a new option is one line, and a new function is
// an entry in FUNCTIONS beside its code in lib/index.cjs. What the functions return is described in napi/src.
import { type TObject, type TSchema, Type } from "typebox";
import { described, flag, group, kind, oneOf, text, texts } from "./kinds.ts";
import { outputCompaction } from "./settings.ts";

const needed = (schema: TSchema, description: string): TSchema => described(schema, { description });
const option = (schema: TSchema, description: string): TSchema => Type.Optional(needed(schema, description));

const anyFunction = Type.Function([], Type.Unknown());
/** Told by a method, so that one from another realm passes too. */
const having = (method: string): TSchema => Type.Object({ [method]: anyFunction });

const number = kind(Type.Number(), "a number");
const time = kind(
  Type.Union([Type.String(), Type.Number(), having("getTime")]),
  "a Date, a string or a number",
  "string | number | Date",
);
const body = kind(
  Type.Union([Type.String(), Type.Object({ BYTES_PER_ELEMENT: Type.Literal(1) })]),
  "a string or bytes",
  "string | Uint8Array",
);

/** A group of settings with every key optional, at any depth. */
function anyOf(settings: TObject, name?: string): TObject {
  const keys = Object.entries(settings.properties).map(([key, schema]) => [
    key,
    Type.Optional(Type.IsObject(schema) ? anyOf(schema) : schema),
  ]);
  return group(Object.fromEntries(keys), name);
}

const compactionSettings = anyOf(outputCompaction, "CompactionSettings");

const storeOptions = group(
  {
    dir: needed(kind(Type.String({ pattern: "." }), "the path of a folder"), "The folder of the originals."),
    maxBytes: option(
      kind(Type.Number({ exclusiveMinimum: 0 }), "a number above 0"),
      "The store's size cap. The default is 2 GB.",
    ),
  },
  "StoreOptions",
);

const signal = option(
  kind(having("throwIfAborted"), "an AbortSignal", "AbortSignal"),
  "Aborts the work, which then rejects with the signal's reason.",
);
const store = option(storeOptions, "Where originals are kept; by default, pi-stow's own store.");
const limit = option(number, "From 1 to 1,000. The default is 10.");
const leafId = option(text, "Where the first session's branch ends.");
const filters = option(texts, "Filters beside the built-in ones: each a file, a folder of them, or a filter's text.");
const scope = oneOf("branch", "all", "project");

const sessions = {
  paths: option(texts, "Session files, or folders to search for them at any depth. Give this or `agent`."),
  agent: option(
    kind(text, "a string", 'native.Agent | "all"'),
    "Without `paths`, this agent's sessions of `cwd` are found in its usual folders.",
  ),
  cwd: option(text, "Of the sessions in folders, only this directory's. With `agent`, the default is the process's."),
  allProjects: option(flag, "With `agent`, every project's sessions."),
};

const since = option(time, 'Only from this time on: a date, or an age such as `"7d"`.');
const until = option(time, "Only before this time.");

const searchOptions = group(
  {
    ...sessions,
    query: option(text, "Words to rank by. Text in double quotes must occur as written."),
    file: option(text, "Keeps to the turns that read or changed this path. With no query, each such turn is a hit."),
    scope: option(scope, "`branch`, the default, keeps to the entries that lead to each session's last one."),
    leafId,
    role: option(
      oneOf("any", "user", "assistant", "toolResult", "bashExecution", "custom", "summary"),
      "Only entries of this role.",
    ),
    includeToolResults: option(flag, "Includes tool results, and the originals of those that were cut."),
    includeBashOutput: option(flag, "Includes the user's `!` commands."),
    since,
    until,
    limit,
    withReply: option(flag, "Also writes the `reply` that `history_search` gives."),
    store,
    signal,
  },
  "SearchOptions",
);

const getOptions = group(
  {
    ...sessions,
    entryId: needed(
      text,
      "An entry id, a unique prefix of one, a handle or a session's id. A handle needs no sessions.",
    ),
    lines: option(text, 'Only these lines, counted from 1: `"93-337"`, `"93"` or `"93-"`.'),
    matching: option(text, "Only the lines that hold this text, in any letter case, each after its number."),
    textSearch: option(text, "Starts the page just before this text."),
    offset: option(number, "Starts the page at this character."),
    maxChars: option(number, "The size of the page. The default is 8,000."),
    before: option(number, "Earlier entries to show in `reply`, up to 20."),
    after: option(number, "Later entries to show in `reply`, up to 20."),
    scope: option(scope, "Whether those come from the entry's branch, the default, or from the file's order."),
    leafId,
    original: option(flag, "For a compacted result, gives its original. `lines` and `matching` always do."),
    redact: option(flag, "`false` leaves secrets in."),
    store,
    signal,
  },
  "GetOptions",
);

const listOptions = group({ ...sessions, since, until, limit, signal }, "ListOptions");

const handOverOptions = group(
  { path: needed(text, "The file of a session, of any agent."), signal },
  "HandOverOptions",
);

const analyzeOptions = group(
  {
    ...sessions,
    since,
    models: option(
      kind(Type.Array(Type.Object({ id: Type.String() })), "a list of objects with an id", "native.ModelEntry[]"),
      "pi's entries for models, whose prices then win over the built-in ones.",
    ),
    model: option(text, "Prices every turn for this model, in place of the recorded ones."),
    pruning: option(flag, "`false` shows what output compaction saves alone."),
    checkpoints: option(flag, "As the setting `pruning.checkpoints`."),
    keepTurns: option(number, "As the setting `pruning.keepTurns`."),
    protect: option(texts, "As the setting `pruning.protect`."),
    outputCompaction: option(compactionSettings, "As the settings of that name."),
    filters,
    idealCache: option(flag, "Prices a cache that never expires and keeps any unchanged start."),
    onProgress: option(
      kind(anyFunction, "a function", "(progress: { doneBytes: number; totalBytes: number }) => void"),
      "Called about ten times a second, and once at the end.",
    ),
    signal,
  },
  "AnalyzeOptions",
);

const compactOptions = group(
  {
    text: needed(text, "The output, with pi's footer and status line if it has them."),
    command: option(text, "Tells data, which stays exact, from a tool's report."),
    tool: option(text, "pi's name for the tool: `bash` (the default), `powershell`, `grep` or an `mcp__` name."),
    exitCode: option(kind(Type.Integer(), "a whole number"), "If it is not 0, the result ends in pi's status line."),
    settings: option(compactionSettings, "Keys of `outputCompaction`. The config file is not read."),
    store: option(
      kind(Type.Union([storeOptions, Type.Literal(false)]), "an object"),
      "Where the original is kept; by default, pi-stow's own store. `false` is a dry run that writes nothing.",
    ),
    filters,
    explain: option(flag, "The result gets `cuts`: which rule took which lines."),
    signal,
  },
  "CompactOptions",
);

const pageOptions = group(
  {
    url: option(text, "Makes relative links absolute. Its fragment gives the result's `section`."),
    contentType: option(text, "The `Content-Type` header. Without it the type is judged from the first bytes."),
    signal,
  },
  "PageOptions",
);

const sourceSection = group(
  {
    fragment: needed(text, "Without `#`."),
    firstLine: option(number, "Counted from 1. Without it and `lastLine`, the fragment is named as missing."),
    lastLine: option(number, "The section's last line."),
  },
  "SourceSection",
);

const webSource = group(
  {
    text: needed(text, "Markdown, unless `isPlain` is set."),
    title: option(text, "Shown beside the source's label."),
    url: option(text, "Shown beside the source's label."),
    isPlain: option(flag, "The text is not Markdown."),
    section: option(
      sourceSection,
      "As `extractPage` gives it. A brief is that section, or with a question favours it.",
    ),
  },
  "WebSource",
);

const briefOptions = group(
  {
    question: option(text, "Without it, a brief is the opening and an outline."),
    maxCharacters: option(number, "Room for passages."),
    signal,
  },
  "BriefOptions",
);

/** What lib/index.cjs checks arguments against, by name. Those that are groups become interfaces. */
export const ARGUMENTS = {
  text,
  body,
  sessionChoice: group(sessions, "SessionChoice"),
  storeOptions,
  compactionSettings,
  searchOptions,
  getOptions,
  listOptions,
  handOverOptions,
  analyzeOptions,
  compactOptions,
  pageOptions,
  sourceSection,
  webSource,
  briefOptions,
};

/** Each function's signature, and what it does. */
export const FUNCTIONS = {
  "searchHistory(options: SearchOptions): Promise<SearchResult>": "Ranks the entries of sessions against a query.",
  "getHistory(options: GetOptions): Promise<GetResult>": "Fetches an entry or a stowed original, a page at a time.",
  "listSessions(options: ListOptions): Promise<ListResult>": "Says what the most recent sessions were about.",
  "handOver(options: HandOverOptions): Promise<HandOver>":
    "Writes a session as a redacted record to carry on from. Calls no model.",
  "analyzeSession(pathOrOptions: string | AnalyzeOptions): Promise<Report>":
    "Shows where sessions' tokens went, and replays them with pi-stow. Writes nothing.",
  "redact(text: string): string": "Replaces keys, tokens and passwords with `[REDACTED]`.",
  "compact(options: CompactOptions): Promise<CompactResult>":
    "Compacts a command's output. `getHistory` returns the original by its `handle`.",
  "extractPage(body: string | Uint8Array, options?: PageOptions): Promise<ExtractedPage>":
    "Turns HTML into Markdown and passes other text through. Rejects, with the cause, what holds no text.",
  "brief(sources: string | WebSource | (string | WebSource)[], options?: BriefOptions): Promise<string>":
    "The passages that bear on the question, under their headings and `[S#]` labels. Calls no model.",
};

/** The addon's types that the package exports. */
export const RESULTS = [
  "CompactResult",
  "ErrorCode",
  "ExtractedPage",
  "GetResult",
  "HandOver",
  "Hit",
  "ListedSession",
  "ListResult",
  "Report",
  "SearchResult",
];
