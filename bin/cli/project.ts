// The options with which every command chooses sessions.
import { AGENT_TITLES } from "../../lib/agents.cjs";
import { parseTime } from "../../lib/dates.cjs";
import type { SessionChoice } from "../../lib/index.cjs";
import { UsageError } from "./command.ts";

const DAY_MS = 86_400_000;

export const PROJECT_OPTIONS = {
  "all-projects": { type: "boolean", short: "a" },
  agent: { type: "string" },
} as const;

/** What `search` and `sessions` both take. */
export const LISTING_OPTIONS = {
  ...PROJECT_OPTIONS,
  path: { type: "string", short: "p", multiple: true },
  since: { type: "string" },
  until: { type: "string" },
  limit: { type: "string", short: "n" },
  json: { type: "boolean" },
} as const;

export const AGENT_HELP = `${Object.keys(AGENT_TITLES).join(", ")} or all; the default is pi`;

/** The named files and folders, or else this project's sessions. */
export function chosenSessions(
  values: { "all-projects"?: boolean | undefined; agent?: string | undefined },
  named: string[] | undefined,
): SessionChoice {
  if (named?.length) return { paths: named };
  return { agent: (values.agent ?? "pi") as SessionChoice["agent"], allProjects: values["all-projects"] };
}

/** Stands below the options of each command that takes `--until`. */
export const DATES_HELP = `Dates and times are in UTC. --until 2026-01-31 includes that whole day, while the
Node API's until stops where the day begins.`;

/** A date alone means that whole day, in UTC as the commands show it. */
export function timeOf(flag: "since" | "until", typed: string | undefined): number | undefined {
  if (typed === undefined) return undefined;
  const parsed = parseTime(typed, "utc");
  // `Date` would take a mistyped age such as "7" for a day in 2001.
  if (!parsed || parsed.form === "other") {
    throw new UsageError(`--${flag} takes a date such as 2026-01-31, or an age such as 7d, not "${typed}".`);
  }
  return flag === "until" && parsed.form === "day" ? parsed.time + DAY_MS : parsed.time;
}

export const minuteOf = (timestamp: string): string => timestamp.slice(0, 16).replace("T", " ");
