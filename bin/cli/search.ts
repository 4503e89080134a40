import { type Hit, type SearchOptions, type SearchResult, searchHistory } from "../../lib/index.cjs";
import { type Command, parse, UsageError, wholeNumber } from "./command.ts";
import { AGENT_HELP, chosenSessions, DATES_HELP, LISTING_OPTIONS, minuteOf, timeOf } from "./project.ts";
import { harmless, printJson, printText, style, warn } from "./terminal.ts";

function highlighted({ snippet, highlights }: Hit): string {
  const pieces = highlights.map(
    ([start, end], index) =>
      snippet.slice(highlights[index - 1]?.[1] ?? 0, start) + style.match(snippet.slice(start, end)),
  );
  return pieces.join("") + snippet.slice(highlights.at(-1)?.[1] ?? 0);
}

function describe(hit: Hit): string {
  const role = hit.toolName ? `${hit.role}(${hit.toolName})` : hit.role;
  const facts = harmless(`${role} ${minuteOf(hit.timestamp)}${hit.worktree ? `, in ${hit.worktree}` : ""}`);
  const cut = hit.handle ? `, in cut text: pi-stow get ${hit.handle}` : "";
  const place = style.dim(harmless(`${hit.path}:${hit.line}`));
  return `${style.id(harmless(hit.entryId))} ${facts}${cut}\n  ${highlighted(hit)}\n  ${place}\n`;
}

function warnOfSkipped({
  skippedFiles,
  malformedLines,
  oversizedLines,
  changedHits,
  missingOriginals,
}: SearchResult): void {
  for (const { reason } of skippedFiles) warn(`skipped: ${reason}`);
  if (malformedLines) warn(`skipped ${malformedLines} malformed lines`);
  if (oversizedLines) warn(`skipped ${oversizedLines} lines over 64 MB`);
  if (missingOriginals) warn(`skipped ${missingOriginals} cut outputs whose originals are gone from the store`);
  if (changedHits) warn(`dropped ${changedHits} hits in a session that changed meanwhile`);
}

function tally({ hits, totalMatches, leftOut, isEstimate }: SearchResult): string {
  const about = isEstimate ? "about " : "";
  const more = leftOut.toolResults + leftOut.bashOutput;
  const shown = `${hits.length} of ${about}${totalMatches} matches`;
  return more ? `${shown}; --tool-results adds ${about}${more}` : shown;
}

export const searchCommand: Command = {
  help: `Search this project's sessions

Usage: pi-stow search [options] <words>

Hits are ranked. Text in double quotes must match as written: pi-stow search '"npm ci"' cache

  -a, --all-projects   Search every project's sessions
      --agent <name>   ${AGENT_HELP}
  -f, --file <path>    Only turns that read or changed this file; needs no words
  -p, --path <path>    Search this file or folder instead; may be repeated
  -r, --role <role>    user, assistant, toolResult, bashExecution, custom or summary
  -t, --tool-results   Include tool results, the text cut from them, and your ! commands
      --since <when>   From a date (2026-01-31) or an age (7d)
      --until <when>   Up to and including a date, or up to an age
  -n, --limit <count>  At most this many hits
      --json           Print the result as JSON

${DATES_HELP}

Exits with 0 if there are hits, 1 if there are none and 2 on an error.`,

  async run(args) {
    const { values, positionals } = parse(args, {
      ...LISTING_OPTIONS,
      file: { type: "string", short: "f" },
      role: { type: "string", short: "r" },
      "tool-results": { type: "boolean", short: "t" },
    });
    if (!positionals.length && !values.file)
      throw new UsageError("Say what to search for. pi-stow sessions lists sessions.");
    const result = await searchHistory({
      query: positionals.join(" "),
      since: timeOf("since", values.since),
      until: timeOf("until", values.until),
      limit: wholeNumber("limit", values.limit),
      ...chosenSessions(values, values.path),
      file: values.file,
      scope: "all",
      role: values.role as SearchOptions["role"],
      includeToolResults: values["tool-results"],
      includeBashOutput: values["tool-results"],
    });

    if (values.json) printJson(result);
    else if (result.hits.length) printText(`${result.hits.map(describe).join("\n")}\n${style.dim(tally(result))}`);
    else {
      const more = result.leftOut.toolResults + result.leftOut.bashOutput;
      const hints = [
        more ? ` --tool-results adds ${more}.` : "",
        values["all-projects"] || values.path ? "" : " Widen the search with --all-projects or --agent all.",
      ];
      warn(`no matches in ${result.filesSearched} sessions.${hints.join("")}`);
    }
    if (!values.json) warnOfSkipped(result);
    return result.hits.length ? 0 : 1;
  },
};
