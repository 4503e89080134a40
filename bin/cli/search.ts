import { type Hit, type SearchOptions, type SearchResult, searchHistory } from "../../lib/index.cjs";
import { stowPaths } from "../../lib/paths.cjs";
import { type Command, parse, UsageError, wholeNumber } from "./command.ts";
import { requireSessionFolders } from "./sessions.ts";
import { harmless, printJson, printText, style, warn } from "./terminal.ts";

const DAY_MS = 86_400_000;

/** A date alone means that whole day, in UTC as the hits show it. */
function timeOf(flag: "since" | "until", typed: string | undefined): number | undefined {
  if (typed === undefined) return undefined;
  const days = /^(\d{1,5})d$/.exec(typed)?.[1];
  if (days) return Date.now() - Number(days) * DAY_MS;
  const [, date, clock, zone] = /^(\d{4}-\d\d-\d\d)(?:[T ]([\d:.]+)(Z|[+-][\d:]+)?)?$/.exec(typed) ?? [];
  const time = Date.parse(`${date}T${clock ?? "00:00"}${zone ?? "Z"}`);
  if (!date || Number.isNaN(time) || !new Date(date).toISOString().startsWith(date)) {
    throw new UsageError(`--${flag} takes a date such as 2026-01-31, or an age such as 7d, not "${typed}".`);
  }
  return flag === "until" && !clock ? time + DAY_MS : time;
}

function highlighted({ snippet, highlights }: Hit): string {
  const pieces = highlights.map(
    ([start, end], index) =>
      snippet.slice(highlights[index - 1]?.[1] ?? 0, start) + style.match(snippet.slice(start, end)),
  );
  return pieces.join("") + snippet.slice(highlights.at(-1)?.[1] ?? 0);
}

function describe(hit: Hit): string {
  const role = hit.toolName ? `${hit.role}(${hit.toolName})` : hit.role;
  const facts = harmless(`${role} ${hit.timestamp.slice(0, 16).replace("T", " ")}`);
  const cut = hit.handle ? `, in cut text: pi-stow get ${hit.handle}` : "";
  const place = style.dim(harmless(`${hit.path}:${hit.line}`));
  return `${style.id(harmless(hit.entryId))} ${facts}${cut}\n  ${highlighted(hit)}\n  ${place}\n`;
}

function warnOfSkipped({ skippedFiles, malformedLines, oversizedLines, changedHits }: SearchResult): void {
  for (const { reason } of skippedFiles) warn(`skipped: ${reason}`);
  if (malformedLines) warn(`skipped ${malformedLines} malformed lines`);
  if (oversizedLines) warn(`skipped ${oversizedLines} lines over 64 MB`);
  if (changedHits) warn(`dropped ${changedHits} hits in a session that changed meanwhile`);
}

export const searchCommand: Command = {
  help: `Search this project's pi sessions

Usage: pi-stow search [options] <words>

Hits are ranked. Text in double quotes must match as written: pi-stow search '"npm ci"' cache

  -a, --all-projects   Search every project's sessions
  -p, --path <path>    Search this file or folder instead; may be repeated
  -r, --role <role>    user, assistant, toolResult, bashExecution, custom or summary
  -t, --tool-results   Include tool results, the text cut from them, and your ! commands
      --since <when>   From a date in UTC (2026-01-31) or an age (7d)
      --until <when>   Up to and including a date, or up to an age
  -n, --limit <count>  At most this many hits (10)
      --json           Print the result as JSON

Exits with 0 if there are hits, 1 if there are none and 2 on an error.`,

  async run(args) {
    const { values, positionals } = parse(args, {
      "all-projects": { type: "boolean", short: "a", default: false },
      path: { type: "string", short: "p", multiple: true },
      role: { type: "string", short: "r" },
      "tool-results": { type: "boolean", short: "t" },
      since: { type: "string" },
      until: { type: "string" },
      limit: { type: "string", short: "n" },
      json: { type: "boolean" },
    });
    if (!positionals.length) throw new UsageError("Say what to search for.");
    const everywhere = values["all-projects"];
    const result = await searchHistory({
      query: positionals.join(" "),
      since: timeOf("since", values.since),
      until: timeOf("until", values.until),
      limit: wholeNumber("limit", values.limit),
      paths: values.path ?? requireSessionFolders(everywhere, `Try ${everywhere ? "" : "--all-projects or "}--path.`),
      cwd: values.path || everywhere ? undefined : process.cwd(),
      scope: "all",
      role: values.role as SearchOptions["role"],
      includeToolResults: values["tool-results"],
      includeBashOutput: values["tool-results"],
      store: { dir: stowPaths().store },
    });

    if (values.json) printJson(result);
    else if (result.hits.length) {
      printText(
        `${result.hits.map(describe).join("\n")}\n${style.dim(`${result.hits.length} of ${result.totalMatches} matches`)}`,
      );
    } else {
      const wider = [
        !values["tool-results"] && !values.role && "--tool-results",
        !everywhere && !values.path && "--all-projects",
      ];
      const hint = wider.some(Boolean) ? ` Widen the search with ${wider.filter(Boolean).join(" or ")}.` : "";
      warn(`no matches in ${result.filesSearched} sessions.${hint}`);
    }
    if (!values.json) warnOfSkipped(result);
    return result.hits.length ? 0 : 1;
  },
};
