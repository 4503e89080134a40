// The one table of settings. Types, defaults, validation, the screen and config/*.json come from it.

type Rule =
  | { kind: "flag" }
  | { kind: "choice"; choices: readonly string[] }
  | { kind: "number"; min: number; max: number }
  | { kind: "text" | "url" | "list" };

export type Value = boolean | number | string | string[];
/** A label has at most 30 characters, so that the list stays aligned. */
export type Setting<T extends Value = Value> = Rule & { default: T; label: string; help: string };
export interface Group {
  [name: string]: Setting | Group;
}

const define =
  <T extends Value>(rule: Rule) =>
  (fallback: T, label: string, help: string): Setting<T> => ({ ...rule, default: fallback, label, help });
const flag = define<boolean>({ kind: "flag" });
const text = define<string>({ kind: "text" });
const url = define<string>({ kind: "url" });
const list = define<string[]>({ kind: "list" });
const between = (min: number, max: number) => define<number>({ kind: "number", min, max });
const oneOf = <const T extends string>(...choices: T[]) => define<T>({ kind: "choice", choices });

export const TABLE = {
  enabled: flag(true, "pi-stow", "The master switch. When it is off, pi behaves as it does without pi-stow."),
  mode: oneOf("rewrite", "suggest", "off")(
    "off",
    "rtk: mode",
    "If rtk is installed: run bash commands through it, only suggest that, or leave it alone.",
  ),
  guardWhenRtkMissing: flag(true, "rtk: remember if missing", "Look for rtk once, not before every command."),
  showRewriteNotifications: flag(true, "rtk: show rewrites", "Show a notice for each rewritten command."),
  outputCompaction: {
    enabled: flag(true, "Output compaction", "Shrink tool results before the model sees them."),
    stripAnsi: flag(true, "Output: colour codes", "Remove terminal escape sequences."),
    collapseProgress: flag(true, "Output: progress bars", "Keep only the last state of a progress bar."),
    foldRepeatedLines: flag(true, "Output: repeated lines", "Fold repeats into one line and a count."),
    aggregateTestOutput: flag(true, "Output: tests", "Keep failures and totals, and fold passing tests."),
    filterBuildOutput: flag(true, "Output: builds", "Keep errors, and fold the noise of builds and installs."),
    aggregateLinterOutput: flag(true, "Output: linters", "Group findings, each with its location and rule."),
    compactGitOutput: flag(true, "Output: git", "Shorten git status, log, diff and show."),
    groupSearchOutput: flag(true, "Output: searches", "Group matches by file, and listings by folder."),
    foldLogs: flag(true, "Output: logs", "Fold log lines of one shape, and keep the rare ones."),
    summarizeJson: flag(true, "Output: oversized JSON", "Keep its structure, sample values and unusual records."),
    mcpResults: flag(
      true,
      "Output: MCP tools",
      "Store and summarise an MCP tool's result if it passes the hard limit.",
    ),
    furtherTools: list(
      [],
      "Output: further tools",
      "Other tools whose results are compacted as bash's are. * is a wildcard.",
    ),
    truncate: {
      enabled: flag(true, "Output: hard limit", "Cut a result that is still too long after the other stages."),
      maxChars: between(1_000, 200_000)(12_000, "Output: hard limit, characters", "The size of the hard limit."),
    },
    readCompaction: {
      enabled: flag(false, "Read compaction", "Allow cuts in whole-file reads of more than 80 lines."),
    },
    sourceCodeFilteringEnabled: flag(false, "Reads: filter source", "Filter source code. Needs read compaction."),
    sourceCodeFiltering: oneOf("none", "minimal", "aggressive")(
      "none",
      "Reads: filter level",
      "minimal drops plain comments and extra blank lines; aggressive also folds imports and function bodies.",
    ),
    smartTruncate: {
      enabled: flag(false, "Reads: line limit", "Keep a long file's ends and signatures. Needs read compaction."),
      maxLines: between(40, 4_000)(220, "Reads: line limit, lines", "The size of the line limit."),
    },
    preserveExactSkillReads: flag(false, "Reads: keep skills exact", "Never cut a file in a skill folder."),
    trackSavings: flag(true, "Statistics", "Show savings in the footer and in /stow stats."),
  },
  history: {
    enabled: flag(true, "History tools", "Offer history_search and history_get to the model."),
    otherAgents: flag(
      false,
      "History: other agents",
      "Let the model search this project's Claude Code and Codex sessions.",
    ),
  },
  pruning: {
    enabled: flag(true, "Pruning", "Take old work out of the context when that lowers the bill."),
    keepTurns: between(1, 1_000_000)(
      4,
      "Pruning: turns to keep",
      "This many latest turns follow a checkpoint unchanged.",
    ),
    checkpoints: flag(
      true,
      "Pruning: checkpoints",
      "Replace old work with a checkpoint, also in place of pi's summary.",
    ),
    protect: list([], "Pruning: protected results", "Tool names and path globs whose results stay in view."),
  },
  web: {
    enabled: flag(true, "Web tools", "Offer the five web tools to the model."),
    allowHosts: list([], "Web: allowed private hosts", "Private hosts that fetch_content may reach."),
    distillModel: text("", "Web: model for briefs", "The model that writes briefs, as provider/id."),
    exaFallback: flag(false, "Web: ask Exa for any page", "Send Exa the URL of any page that cannot be read."),
    exaBaseUrl: url("https://api.exa.ai", "Web: Exa URL", "Exa's API, used with a key."),
    exaKeylessUrl: url("https://mcp.exa.ai/mcp", "Web: Exa URL, no key", "Exa's endpoint for use without a key."),
    context7BaseUrl: url("https://context7.com/api", "Web: Context7 URL", "Context7's API."),
    githubBaseUrl: url("https://github.com", "Web: GitHub URL", "Where GitHub repositories are cloned from."),
  },
  store: {
    maxMegabytes: between(1, 1_000_000)(
      2_000,
      "Store: size cap, MB",
      "Past this size, the least recently used originals are removed.",
    ),
  },
} satisfies Group;

type ValuesOf<Node> = Node extends { default: infer T } ? T : { [Name in keyof Node]: ValuesOf<Node[Name]> };
export type Settings = ValuesOf<typeof TABLE>;

export const isSetting = (node: Setting | Group): node is Setting => typeof node.kind === "string";

/** The shape of `group`, with each setting replaced by its default. */
function defaultsOf(group: Group): object {
  const entries = Object.entries(group);
  return Object.fromEntries(entries.map(([name, node]) => [name, isSetting(node) ? node.default : defaultsOf(node)]));
}

export const DEFAULT_SETTINGS = defaultsOf(TABLE) as Settings;

/** Every setting with its dotted key, in the table's order. */
export function allSettings(group: Group = TABLE, prefix = ""): [key: string, setting: Setting][] {
  return Object.entries(group).flatMap(([name, node]): [string, Setting][] =>
    isSetting(node) ? [[prefix + name, node]] : allSettings(node, `${prefix}${name}.`),
  );
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const valueAt = (values: unknown, key: string): unknown =>
  key.split(".").reduce((node, name) => (isRecord(node) ? node[name] : undefined), values);

export function accepts(setting: Setting, value: unknown): value is Value {
  switch (setting.kind) {
    case "flag":
      return typeof value === "boolean";
    case "choice":
      return typeof value === "string" && setting.choices.includes(value);
    case "number":
      return typeof value === "number" && Number.isInteger(value) && value >= setting.min && value <= setting.max;
    case "text":
      return typeof value === "string";
    case "url":
      return typeof value === "string" && /^https?:\/\//.test(value) && URL.canParse(value);
    case "list":
      return Array.isArray(value) && value.every((item) => typeof item === "string");
  }
}

/** Completes "must be ...". */
export function rangeOf(setting: Setting): string {
  if (setting.kind === "choice") return `one of ${setting.choices.join(", ")}`;
  if (setting.kind === "number") return `a whole number from ${setting.min} to ${setting.max}`;
  return { flag: "true or false", text: "text", url: "an http or https URL", list: "a list of texts" }[setting.kind];
}
