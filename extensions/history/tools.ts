import type { AgentToolResult, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { abortable } from "../../lib/addon.cjs";
import { AGENT_TITLES } from "../../lib/agents.cjs";
import { isoTime } from "../../lib/dates.cjs";
import type { GetResult, ListResult, RepositoryState } from "../../lib/native.js";
import { usualSessions } from "../../lib/sessions.cjs";
import { hasCode } from "../errors.ts";
import { counted } from "../numbers.ts";
import { repositoryOf } from "../repository.ts";
import type { Runtime } from "../runtime.ts";
import { reply, type Summary } from "../tool-kit.ts";
import { continuedFrom } from "./hand-over.ts";
import type { GetArgs, SearchArgs } from "./parameters.ts";
import { askingEntries, projectFolders, type Sources, sourcesOf } from "./sources.ts";

/** A model is given less at a time than a script. */
const DEFAULT_HITS = 6;
const MAX_HITS = 50;
export const MAX_CHARS = 50_000;

interface GetDetails extends Summary {
  /** Statistics subtract this from the saving. */
  fetched: { id: string; kind: GetResult["kind"]; chars: number };
}

/** Where the other sessions that the model may read are. */
const otherSessions = (runtime: Runtime, ctx: ExtensionContext): string[] => [
  ...continuedFrom(ctx),
  ...projectFolders(runtime, ctx),
];

/** The sessions that this one carries on are its own past, whatever the scope. */
function readable(runtime: Runtime, ctx: ExtensionContext, wholeProject: boolean): Sources {
  const sources = sourcesOf(runtime, ctx, wholeProject);
  return { ...sources, paths: [...sources.paths, ...continuedFrom(ctx)] };
}

/** A last line for a search that found nothing, if this project has sessions that the model may not read. */
async function unsearchedNote({ addon, settings, paths }: Runtime, ctx: ExtensionContext): Promise<string> {
  const chosen = continuedFrom(ctx);
  const titles: string[] = [];
  for (const [agent, title] of settings.history.otherAgents ? [] : Object.entries(AGENT_TITLES)) {
    const wanted = usualSessions({ agent, cwd: ctx.cwd, agentDir: paths.agentDir });
    const files = agent !== "pi" && wanted.paths.length ? await addon.sessionFiles(wanted.paths, ctx.cwd) : [];
    if (files.some((file) => !chosen.includes(file))) titles.push(title);
  }
  if (!titles.length) return "";
  return `\n[not searched: this project's sessions of ${titles.join(" and ")}. The user can allow that with /stow set history.otherAgents true]`;
}

/** A last line that names the parameters which had no effect. Models fill in defaults, so those do not count. */
function unusedNote(args: SearchArgs, hasQuery: boolean, hasFile: boolean): string {
  const unused = Object.entries({
    role: !hasQuery && args.role && args.role !== "any",
    includeToolResults: !hasQuery && args.includeToolResults,
    includeBashOutput: !hasQuery && args.includeBashOutput,
    scope: !hasQuery && !hasFile && args.scope && args.scope !== "project",
  }).flatMap(([name, isUnused]) => (isUnused ? [name] : []));
  const notes = [
    unused.length > 0 && `[not used without a query: ${unused.join(", ")}]`,
    (args.limit ?? 0) > MAX_HITS && `[limit is at most ${MAX_HITS}]`,
  ];
  return notes.map((note) => (note ? `\n${note}` : "")).join("");
}

/** `history_search`: hits for a query or a file, or else a listing of the other sessions. */
export async function search(
  runtime: Runtime,
  ctx: ExtensionContext,
  args: SearchArgs,
  signal?: AbortSignal,
): Promise<AgentToolResult<Summary>> {
  const { role, includeToolResults, includeBashOutput } = args;
  const query = args.query?.trim() || undefined;
  const file = args.file?.trim() || undefined;
  const note = unusedNote(args, Boolean(query), Boolean(file));
  const shared = {
    limit: Math.min(args.limit || DEFAULT_HITS, MAX_HITS),
    since: isoTime("since", args.since || undefined),
  };
  if (!query && !file) {
    const listed = await list(runtime, ctx, shared, signal);
    const unsearched = listed.sessions.length ? "" : await unsearchedNote(runtime, ctx);
    return reply(listed.reply + unsearched + note, counted(listed.sessions.length, "session"));
  }

  const scope = args.scope ?? (query ? "branch" : "project");
  const options = {
    ...{ ...shared, query, file, role, scope, includeToolResults, includeBashOutput, withReply: true },
    ...readable(runtime, ctx, scope === "project"),
    skipEntryIds: askingEntries(ctx),
    otherPaths: scope === "project" ? undefined : otherSessions(runtime, ctx),
  };
  const found = await abortable(signal, (cancellation) => runtime.addon.searchHistory(options, cancellation));
  const [first] = found.hits;
  const summary = first ? `${found.hits.length} of ${found.totalMatches} matches: ${first.snippet}` : "No matches";
  const unsearched = first ? "" : await unsearchedNote(runtime, ctx);
  return reply((found.reply ?? "") + unsearched + note, summary);
}

async function list(
  runtime: Runtime,
  ctx: ExtensionContext,
  bounds: { limit: number; since: string | undefined },
  signal?: AbortSignal,
): Promise<Pick<ListResult, "reply" | "sessions">> {
  const paths = otherSessions(runtime, ctx);
  if (!paths.length) return { reply: "No other sessions.", sessions: [] };
  const options = { ...bounds, paths, cwd: ctx.cwd, skipSessionId: ctx.sessionManager.getSessionId() };
  return abortable(signal, (cancellation) => runtime.addon.listSessions(options, cancellation));
}

/** Looks in this session and then in the project's, so any id that a search returned is found. */
export async function fetchEntry(
  runtime: Runtime,
  ctx: ExtensionContext,
  args: GetArgs,
  signal?: AbortSignal,
): Promise<GetResult> {
  const { entryId, before, after, scope, offset, textSearch, lines, matching } = args;
  const maxChars = args.maxChars && Math.min(args.maxChars, MAX_CHARS);
  const fetchFrom = (wholeProject: boolean, repository?: RepositoryState): Promise<GetResult> => {
    const options = {
      ...{ entryId, before, after, scope, maxChars, offset, textSearch, lines, matching },
      ...readable(runtime, ctx, wholeProject),
      original: true,
      exactOnBranch: true,
      repository,
    };
    return abortable(signal, (cancellation) => runtime.addon.getHistory(options, cancellation));
  };
  const fetched = await fetchFrom(scope === "project").catch((error) => {
    if (scope !== "project" && hasCode(error, "STOW_NOT_FOUND")) return fetchFrom(true);
    throw error;
  });
  // Only the hand-over of a session needs git.
  const repository = fetched.kind === "session" && (await repositoryOf(runtime, ctx));
  return repository ? fetchFrom(true, repository) : fetched;
}

/** `history_get`. */
export async function get(...call: Parameters<typeof fetchEntry>): Promise<AgentToolResult<GetDetails>> {
  const { entryId, kind, text: page, totalChars, images, reply: text } = await fetchEntry(...call);
  return {
    content: [{ type: "text", text }, ...images.map((image) => ({ type: "image" as const, ...image }))],
    details: {
      summary: `${[...page].length} of ${totalChars} characters`,
      fetched: { id: entryId, kind, chars: text.length },
    },
  };
}
