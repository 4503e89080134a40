// The settings. Their type, defaults and checks, the settings screen and config/*.json all come from here.
import { type Static, type TSchema, Type } from "typebox";
import { between, described, flag, group, kind, oneOf, text, texts } from "./kinds.ts";

/** `title` is the row on the settings screen, which aligns at most 30 characters. */
const setting = <Schema extends TSchema>(
  schema: Schema,
  fallback: Static<Schema>,
  title: string,
  description: string,
): Schema => described(schema, { title, description, default: fallback });

const on = (title: string, description: string): Type.TBoolean => setting(flag, true, title, description);
const off = (title: string, description: string): Type.TBoolean => setting(flag, false, title, description);

const url = kind(
  Type.String({ pattern: "^https?://([^\\s/]*@)?([^\\s/?#:@]+|\\[[\\da-fA-F:.]+\\])(:\\d{1,5})?([/?#]\\S*)?$" }),
  "an http or https URL",
);

const tokens = Type.Integer({ minimum: 1 });
const tokensByModel = kind(
  Type.Union([Type.Null(), tokens, Type.Record(Type.String(), tokens)]),
  'a number of tokens, or numbers by model such as {"claude-*": 150000}',
);

const pruning = group({
  enabled: on("Pruning", "Take old work out of the context when that lowers the bill."),
  maxContextTokens: setting(
    tokensByModel,
    null,
    "Context limit, tokens",
    "Keep requests near this size, as if it were the model's window. Empty means no limit of your own.",
  ),
  checkpoints: on("Pruning: checkpoints", "Replace old work with a checkpoint, also in place of pi's summary."),
  midTask: on(
    "Pruning: in mid-task",
    "Allow a checkpoint while a task is under way. When off, only a prompt or a filling window brings one.",
  ),
  keepTurns: setting(
    between(1, 1_000_000),
    3,
    "Pruning: turns to keep",
    "This many latest turns follow a checkpoint unchanged.",
  ),
  protect: setting(
    texts,
    [],
    "Pruning: protected results",
    "Tool names and path globs whose results a checkpoint quotes.",
  ),
});

const history = group({
  enabled: on("History tools", "Offer history_search, history_get and history_note to the model."),
  otherAgents: off("History: other agents", "Let the model search other agents' sessions too, such as Claude Code's."),
});

const web = group({
  enabled: on("Web tools", "Offer the five web tools to the model."),
  allowHosts: setting(texts, [], "Web: allowed private hosts", "Private hosts that fetch_content may reach."),
  exaFallback: off("Web: ask Exa for any page", "Send Exa the URL of any page that cannot be read."),
  distillModel: setting(text, "", "Web: model for briefs", "The model that writes briefs, as provider/id."),
  exaBaseUrl: setting(url, "https://api.exa.ai", "Web: Exa URL", "Exa's API, used with a key."),
  exaKeylessUrl: setting(
    url,
    "https://mcp.exa.ai/mcp",
    "Web: Exa URL, no key",
    "Exa's endpoint for use without a key.",
  ),
  context7BaseUrl: setting(url, "https://context7.com/api", "Web: Context7 URL", "Context7's API."),
  githubBaseUrl: setting(url, "https://github.com", "Web: GitHub URL", "Where GitHub repositories are cloned from."),
});

/** The API's `compact` and `analyzeSession` take these too. */
export const outputCompaction = group({
  enabled: on("Output compaction", "Shrink tool results before the model sees them."),
  stripAnsi: on("Output: colour codes", "Remove terminal escape sequences."),
  collapseProgress: on("Output: progress bars", "Keep only the last state of a progress bar."),
  foldRepeatedLines: on("Output: repeated lines", "Fold repeats into one line and a count."),
  aggregateTestOutput: on("Output: tests", "Keep failures and totals, and fold passing tests."),
  filterBuildOutput: on("Output: builds", "Keep errors, and fold the noise of builds and installs."),
  aggregateLinterOutput: on("Output: linters", "Group findings, each with its location and rule."),
  compactGitOutput: on("Output: git", "Shorten git status, log, diff and show."),
  groupSearchOutput: on("Output: searches", "Group matches by file, and listings by folder."),
  foldLogs: on("Output: logs", "Fold log lines of one shape, and keep the rare ones."),
  summarizeJson: on("Output: oversized JSON", "Keep its structure, sample values and unusual records."),
  mcpResults: on("Output: MCP tools", "Store and summarise an MCP tool's result if it passes the hard limit."),
  furtherTools: setting(
    texts,
    [],
    "Output: further tools",
    "Other tools whose results are compacted as bash's are. * is a wildcard.",
  ),
  truncate: group({
    enabled: on("Output: hard limit", "Cut a result that is still too long after the other stages."),
    maxChars: setting(between(1_000, 200_000), 12_000, "Output: hard limit, characters", "The size of the hard limit."),
  }),
  readCompaction: group({
    enabled: off("Read compaction", "Allow cuts in whole-file reads of more than 80 lines."),
  }),
  sourceCodeFilteringEnabled: off("Reads: filter source", "Filter source code. Needs read compaction."),
  sourceCodeFiltering: setting(
    oneOf("none", "minimal", "aggressive"),
    "none",
    "Reads: filter level",
    "minimal drops plain comments and extra blank lines; aggressive also folds imports and function bodies.",
  ),
  smartTruncate: group({
    enabled: off("Reads: line limit", "Keep a long file's ends and signatures. Needs read compaction."),
    maxLines: setting(between(40, 4_000), 220, "Reads: line limit, lines", "The size of the line limit."),
  }),
  preserveExactSkillReads: off("Reads: keep skills exact", "Never cut a file in a skill folder."),
  trackSavings: on("Statistics", "Show savings in the footer and in /stow stats."),
});

const store = group({
  maxMegabytes: setting(
    between(1, 1_000_000),
    2_000,
    "Store: size cap, MB",
    "Past this size originals are removed: deleted sessions' first, and open sessions' last.",
  ),
});

export const settings = group({
  enabled: on("pi-stow", "The master switch. When it is off, pi behaves as it does without pi-stow."),
  pruning,
  history,
  web,
  outputCompaction,
  store,
  // rtk's keys stand at the top level, as they do in pi-rtk-optimizer's file.
  mode: setting(
    oneOf("rewrite", "suggest", "off"),
    "off",
    "rtk: mode",
    "Run bash commands through rtk, only suggest that, or leave it alone.",
  ),
  guardWhenRtkMissing: on("rtk: remember if missing", "Look for rtk once, not before every command."),
  showRewriteNotifications: on("rtk: show rewrites", "Show a notice for each rewritten command."),
});

export type Settings = Static<typeof settings>;
