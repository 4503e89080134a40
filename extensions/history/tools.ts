import type { AgentToolResult, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { abortable } from "../../lib/addon.cjs";
import { isoTime } from "../../lib/dates.cjs";
import type { GetResult, ListResult } from "../../lib/native.js";
import { hasCode } from "../errors.ts";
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

function readable(runtime: Runtime, ctx: ExtensionContext, wholeProject: boolean): Sources {
  const sources = sourcesOf(runtime, ctx, wholeProject);
  return wholeProject ? { ...sources, paths: [...sources.paths, ...continuedFrom(ctx)] } : sources;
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
    return reply(listed.reply + note, `${listed.sessions.length} sessions`);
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
  return reply((found.reply ?? "") + note, summary);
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
  const fetchFrom = (wholeProject: boolean): Promise<GetResult> => {
    const options = {
      ...{ entryId, before, after, scope, maxChars, offset, textSearch, lines, matching },
      ...readable(runtime, ctx, wholeProject),
      original: true,
      exactOnBranch: true,
    };
    return abortable(signal, (cancellation) => runtime.addon.getHistory(options, cancellation));
  };
  if (scope === "project") return fetchFrom(true);
  return fetchFrom(false).catch((error) => {
    if (hasCode(error, "STOW_NOT_FOUND")) return fetchFrom(true);
    throw error;
  });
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
