// Generated from lib/schemas by npm run build. Do not edit.
// biome-ignore-all format: generated
// biome-ignore-all lint: generated
import type * as native from "./native.js" with { "resolution-mode": "import" };

export type CompactResult = native.CompactResult;
export type ErrorCode = native.ErrorCode;
export type ExtractedPage = native.ExtractedPage;
export type GetResult = native.GetResult;
export type HandOver = native.HandOver;
export type Hit = native.Hit;
export type ListedSession = native.ListedSession;
export type ListResult = native.ListResult;
export type Report = native.Report;
export type SearchResult = native.SearchResult;

export interface SessionChoice {
  /** Session files, or folders to search for them at any depth. Give this or `agent`. */
  paths?: string[];
  /** Without `paths`, this agent's sessions of `cwd` are found in its usual folders. */
  agent?: native.Agent | "all";
  /** Of the sessions in folders, only this directory's. With `agent`, the default is the process's. */
  cwd?: string;
  /** With `agent`, every project's sessions. */
  allProjects?: boolean;
}

export interface StoreOptions {
  /** The folder of the originals. */
  dir: string;
  /** The store's size cap. The default is 2 GB. */
  maxBytes?: number;
}

export interface CompactionSettings {
  /** Shrink tool results before the model sees them. */
  enabled?: boolean;
  /** Remove terminal escape sequences. */
  stripAnsi?: boolean;
  /** Keep only the last state of a progress bar. */
  collapseProgress?: boolean;
  /** Fold repeats into one line and a count. */
  foldRepeatedLines?: boolean;
  /** Keep failures and totals, and fold passing tests. */
  aggregateTestOutput?: boolean;
  /** Keep errors, and fold the noise of builds and installs. */
  filterBuildOutput?: boolean;
  /** Group findings, each with its location and rule. */
  aggregateLinterOutput?: boolean;
  /** Shorten git status, log, diff and show. */
  compactGitOutput?: boolean;
  /** Group matches by file, and listings by folder. */
  groupSearchOutput?: boolean;
  /** Fold log lines of one shape, and keep the rare ones. */
  foldLogs?: boolean;
  /** Keep its structure, sample values and unusual records. */
  summarizeJson?: boolean;
  /** Store and summarise an MCP tool's result if it passes the hard limit. */
  mcpResults?: boolean;
  /** Other tools whose results are compacted as bash's are. * is a wildcard. */
  furtherTools?: string[];
  truncate?: {
    /** Cut a result that is still too long after the other stages. */
    enabled?: boolean;
    /** The size of the hard limit. */
    maxChars?: number;
  };
  readCompaction?: {
    /** Allow cuts in whole-file reads of more than 80 lines. */
    enabled?: boolean;
  };
  /** Filter source code. Needs read compaction. */
  sourceCodeFilteringEnabled?: boolean;
  /** minimal drops plain comments and extra blank lines; aggressive also folds imports and function bodies. */
  sourceCodeFiltering?: "none" | "minimal" | "aggressive";
  smartTruncate?: {
    /** Keep a long file's ends and signatures. Needs read compaction. */
    enabled?: boolean;
    /** The size of the line limit. */
    maxLines?: number;
  };
  /** Never cut a file in a skill folder. */
  preserveExactSkillReads?: boolean;
  /** Show savings in the footer and in /stow stats. */
  trackSavings?: boolean;
}

export interface SearchOptions {
  /** Session files, or folders to search for them at any depth. Give this or `agent`. */
  paths?: string[];
  /** Without `paths`, this agent's sessions of `cwd` are found in its usual folders. */
  agent?: native.Agent | "all";
  /** Of the sessions in folders, only this directory's. With `agent`, the default is the process's. */
  cwd?: string;
  /** With `agent`, every project's sessions. */
  allProjects?: boolean;
  /** Words to rank by. Text in double quotes must occur as written. */
  query?: string;
  /** Keeps to the turns that read or changed this path. With no query, each such turn is a hit. */
  file?: string;
  /** `branch`, the default, keeps to the entries that lead to each session's last one. */
  scope?: "branch" | "all" | "project";
  /** Where the first session's branch ends. */
  leafId?: string;
  /** Only entries of this role. */
  role?: "any" | "user" | "assistant" | "toolResult" | "bashExecution" | "custom" | "summary";
  /** Includes tool results, and the originals of those that were cut. */
  includeToolResults?: boolean;
  /** Includes the user's `!` commands. */
  includeBashOutput?: boolean;
  /** Only from this time on: a date, or an age such as `"7d"`. */
  since?: string | number | Date;
  /** Only before this time. */
  until?: string | number | Date;
  /** From 1 to 1,000. The default is 10. */
  limit?: number;
  /** Also writes the `reply` that `history_search` gives. */
  withReply?: boolean;
  /** Where originals are kept; by default, pi-stow's own store. */
  store?: StoreOptions;
  /** Aborts the work, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface GetOptions {
  /** Session files, or folders to search for them at any depth. Give this or `agent`. */
  paths?: string[];
  /** Without `paths`, this agent's sessions of `cwd` are found in its usual folders. */
  agent?: native.Agent | "all";
  /** Of the sessions in folders, only this directory's. With `agent`, the default is the process's. */
  cwd?: string;
  /** With `agent`, every project's sessions. */
  allProjects?: boolean;
  /** An entry id, a unique prefix of one, a handle or a session's id. A handle needs no sessions. */
  entryId: string;
  /** Only these lines, counted from 1: `"93-337"`, `"93"` or `"93-"`. */
  lines?: string;
  /** Only the lines that hold this text, in any letter case, each after its number. */
  matching?: string;
  /** Starts the page just before this text. */
  textSearch?: string;
  /** Starts the page at this character. */
  offset?: number;
  /** The size of the page. The default is 8,000. */
  maxChars?: number;
  /** Earlier entries to show in `reply`, up to 20. */
  before?: number;
  /** Later entries to show in `reply`, up to 20. */
  after?: number;
  /** Whether those come from the entry's branch, the default, or from the file's order. */
  scope?: "branch" | "all" | "project";
  /** Where the first session's branch ends. */
  leafId?: string;
  /** For a compacted result, gives its original. `lines` and `matching` always do. */
  original?: boolean;
  /** `false` leaves secrets in. */
  redact?: boolean;
  /** Where originals are kept; by default, pi-stow's own store. */
  store?: StoreOptions;
  /** Aborts the work, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface ListOptions {
  /** Session files, or folders to search for them at any depth. Give this or `agent`. */
  paths?: string[];
  /** Without `paths`, this agent's sessions of `cwd` are found in its usual folders. */
  agent?: native.Agent | "all";
  /** Of the sessions in folders, only this directory's. With `agent`, the default is the process's. */
  cwd?: string;
  /** With `agent`, every project's sessions. */
  allProjects?: boolean;
  /** Only from this time on: a date, or an age such as `"7d"`. */
  since?: string | number | Date;
  /** Only before this time. */
  until?: string | number | Date;
  /** From 1 to 1,000. The default is 10. */
  limit?: number;
  /** Aborts the work, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface HandOverOptions {
  /** The file of a session, of any agent. */
  path: string;
  /** Aborts the work, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface AnalyzeOptions {
  /** Session files, or folders to search for them at any depth. Give this or `agent`. */
  paths?: string[];
  /** Without `paths`, this agent's sessions of `cwd` are found in its usual folders. */
  agent?: native.Agent | "all";
  /** Of the sessions in folders, only this directory's. With `agent`, the default is the process's. */
  cwd?: string;
  /** With `agent`, every project's sessions. */
  allProjects?: boolean;
  /** Only from this time on: a date, or an age such as `"7d"`. */
  since?: string | number | Date;
  /** pi's entries for models, whose prices then win over the built-in ones. */
  models?: native.ModelEntry[];
  /** Prices every turn for this model, in place of the recorded ones. */
  model?: string;
  /** `false` shows what output compaction saves alone. */
  pruning?: boolean;
  /** As the setting `pruning.checkpoints`. */
  checkpoints?: boolean;
  /** As the setting `pruning.keepTurns`. */
  keepTurns?: number;
  /** As the setting `pruning.protect`. */
  protect?: string[];
  /** As the settings of that name. */
  outputCompaction?: CompactionSettings;
  /** Filters beside the built-in ones: each a file, a folder of them, or a filter's text. */
  filters?: string[];
  /** Prices a cache that never expires and keeps any unchanged start. */
  idealCache?: boolean;
  /** Called about ten times a second, and once at the end. */
  onProgress?: (progress: { doneBytes: number; totalBytes: number }) => void;
  /** Aborts the work, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface CompactOptions {
  /** The output, with pi's footer and status line if it has them. */
  text: string;
  /** Tells data, which stays exact, from a tool's report. */
  command?: string;
  /** pi's name for the tool: `bash` (the default), `powershell`, `grep` or an `mcp__` name. */
  tool?: string;
  /** If it is not 0, the result ends in pi's status line. */
  exitCode?: number;
  /** Keys of `outputCompaction`. The config file is not read. */
  settings?: CompactionSettings;
  /** Where the original is kept; by default, pi-stow's own store. `false` is a dry run that writes nothing. */
  store?: StoreOptions | false;
  /** Filters beside the built-in ones: each a file, a folder of them, or a filter's text. */
  filters?: string[];
  /** The result gets `cuts`: which rule took which lines. */
  explain?: boolean;
  /** Aborts the work, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface PageOptions {
  /** Makes relative links absolute. Its fragment gives the result's `section`. */
  url?: string;
  /** The `Content-Type` header. Without it the type is judged from the first bytes. */
  contentType?: string;
  /** Aborts the work, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface SourceSection {
  /** Without `#`. */
  fragment: string;
  /** Counted from 1. Without it and `lastLine`, the fragment is named as missing. */
  firstLine?: number;
  /** The section's last line. */
  lastLine?: number;
}

export interface WebSource {
  /** Markdown, unless `isPlain` is set. */
  text: string;
  /** Shown beside the source's label. */
  title?: string;
  /** Shown beside the source's label. */
  url?: string;
  /** The text is not Markdown. */
  isPlain?: boolean;
  /** As `extractPage` gives it. A brief is that section, or with a question favours it. */
  section?: SourceSection;
}

export interface BriefOptions {
  /** Without it, a brief is the opening and an outline. */
  question?: string;
  /** Room for passages. */
  maxCharacters?: number;
  /** Aborts the work, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

/** Ranks the entries of sessions against a query. */
export declare function searchHistory(options: SearchOptions): Promise<SearchResult>;

/** Fetches an entry or a stowed original, a page at a time. */
export declare function getHistory(options: GetOptions): Promise<GetResult>;

/** Says what the most recent sessions were about. */
export declare function listSessions(options: ListOptions): Promise<ListResult>;

/** Writes a session as a redacted record to carry on from. Calls no model. */
export declare function handOver(options: HandOverOptions): Promise<HandOver>;

/** Shows where sessions' tokens went, and replays them with pi-stow. Writes nothing. */
export declare function analyzeSession(pathOrOptions: string | AnalyzeOptions): Promise<Report>;

/** Replaces keys, tokens and passwords with `[REDACTED]`. */
export declare function redact(text: string): string;

/** Compacts a command's output. `getHistory` returns the original by its `handle`. */
export declare function compact(options: CompactOptions): Promise<CompactResult>;

/** Turns HTML into Markdown and passes other text through. Rejects, with the cause, what holds no text. */
export declare function extractPage(body: string | Uint8Array, options?: PageOptions): Promise<ExtractedPage>;

/** The passages that bear on the question, under their headings and `[S#]` labels. Calls no model. */
export declare function brief(sources: string | WebSource | (string | WebSource)[], options?: BriefOptions): Promise<string>;
