// The five tools: check the arguments, gather sources, respond.

import { setMaxListeners } from "node:events";
import type { AgentToolUpdateCallback } from "@earendil-works/pi-coding-agent";
import { abortable } from "../../lib/addon.cjs";
import { messageOf } from "../errors.ts";
import { whole } from "../numbers.ts";
import { reply, type Summary } from "../tool-kit.ts";
import { type Call, type Found, quoted, type Result } from "./call.ts";
import { findLibraries, readDocumentation } from "./context7.ts";
import { type Search, searchExa } from "./exa.ts";
import { cacheIn } from "./github/cache.ts";
import { fetchRepository } from "./github/repository.ts";
import { githubTarget } from "./github/target.ts";
import { firstText, loadKeys, withoutKeys } from "./keys.ts";
import { parseUrl, shownUrl } from "./net/download.ts";
import { fetchPage } from "./page.ts";
import type { CodeSearchArgs, DocumentationArgs, FetchArgs, ReadArgs, WebSearchArgs } from "./parameters.ts";
import { respond } from "./respond.ts";
import { withSection } from "./section.ts";

const MAX_URLS = 20;
const MAX_QUERIES = 8;
const MAX_CONTEXT7_CHARS = 500;
const DEFAULT_RESULTS = 5;
const MAX_RESULTS = 20;
const MIN_REPLY_TOKENS = 100;
/** The keyless endpoint allows two calls a second. */
const PARALLEL = { urls: 10, searches: 4, keylessSearches: 2 };
const RECENCY_DAYS = { day: 1, week: 7, month: 30, year: 365 };
const CODE_OBJECTIVE = "Find working code examples, API references and official documentation.";

type Start = Pick<Call, "runtime" | "ctx" | "signal"> & { onUpdate?: AgentToolUpdateCallback<Summary> };

/** Gives a tool its keys, settings and progress line, and keeps the keys out of its errors. */
export async function run({ onUpdate, ...start }: Start, tool: (call: Call) => Promise<Result>): Promise<Result> {
  const { runtime, ctx, signal } = start;
  const keys = loadKeys();
  if (keys.problem) runtime.warnOnce(ctx, "web keys", keys.problem);
  // Node would print a leak warning, over pi's screen, at the eleventh parallel request.
  setMaxListeners(0, signal);
  const progress = (text: string): void => {
    const shown = withoutKeys(text, keys);
    if (!signal.aborted) onUpdate?.(reply(shown, shown));
  };
  try {
    return await tool({ ...start, keys, progress, settings: runtime.settings.web });
  } catch (error) {
    throw new Error(signal.aborted ? "The operation was aborted" : withoutKeys(messageOf(error), keys));
  }
}

function checked<Text extends string | undefined>(name: string, text: Text, maxChars: number): Text {
  if (text && text.length > maxChars) throw new Error(`${name} is over the limit of ${whole(maxChars)} characters.`);
  return text;
}

/** Models send 0 for a number that they do not use. */
function bounded(name: string, value: number | undefined, min: number, max: number): number | undefined {
  if (value !== undefined && value < 0) throw new Error(`${name} must be positive, not ${value}.`);
  return value ? Math.min(Math.max(value, min), max) : undefined;
}

function inputs(one: string | undefined, many: string[] = [], [single, plural]: string[], max: number): string[] {
  const all = [...new Set([one ?? "", ...many].map((text) => text.trim()).filter(Boolean))];
  if (!all.length) throw new Error(`Give ${single} or ${plural}.`);
  if (all.length > max) throw new Error(`${all.length} ${plural} are over the limit of ${max} a call.`);
  return all;
}

/** Runs `work` on each input, a few at a time. It fails only if all of them do. */
async function gather(
  call: Call,
  all: string[],
  parallel: number,
  work: (input: string) => Promise<Found>,
): Promise<Found> {
  const outcomes: Found[] = [];
  const pending = all.entries();
  let done = 0;
  let failed = 0;
  call.progress(`0 of ${all.length} done`);
  const worker = async (): Promise<void> => {
    for (const [inputIndex, input] of pending) {
      try {
        const { sources, notes } = await work(input);
        outcomes[inputIndex] = { notes, sources: sources.map((source) => ({ ...source, inputIndex })) };
      } catch (error) {
        call.signal.throwIfAborted();
        outcomes[inputIndex] = { sources: [], notes: [`Failed: ${quoted(shownUrl(input))}: ${messageOf(error)}`] };
        failed++;
      }
      call.progress(`${++done} of ${all.length} done`);
    }
  };
  await Promise.all(Array.from({ length: parallel }, worker));
  const notes = [...new Set(outcomes.flatMap((outcome) => outcome.notes))];
  if (failed === all.length) throw new Error(notes.join("\n"));
  return { sources: outcomes.flatMap((outcome) => outcome.sources), notes };
}

function searchAll(call: Call, queries: string[], options: Omit<Search, "query">): Promise<Found> {
  for (const query of queries) checked("A query", query, call.runtime.addon.MAX_QUESTION_CHARS);
  return gather(call, queries, call.keys.exa ? PARALLEL.searches : PARALLEL.keylessSearches, async (query) => {
    const sources = (await searchExa(call, { query, ...options })).map((source) => ({ ...source, query }));
    return { sources, notes: sources.length ? [] : [`No results for "${quoted(query)}".`] };
  });
}

function domains(filter: string[], excluded: boolean): string[] | undefined {
  const entries = filter.map((entry) => entry.trim()).filter((entry) => entry.startsWith("-") === excluded);
  const names = entries.map((entry) => entry.replace(/^-?\s*(https?:\/\/)?|\/$/g, "")).filter(Boolean);
  return names.length ? names : undefined;
}

export async function webSearch(call: Call, args: WebSearchArgs): Promise<Result> {
  const queries = inputs(args.query, args.queries, ["query", "queries"], MAX_QUERIES);
  const days = args.recencyFilter && RECENCY_DAYS[args.recencyFilter];
  const found = await searchAll(call, queries, {
    numResults: bounded("numResults", args.numResults, 1, MAX_RESULTS) ?? DEFAULT_RESULTS,
    includeDomains: domains(args.domainFilter ?? [], false),
    excludeDomains: domains(args.domainFilter ?? [], true),
    startPublishedDate: days ? new Date(Date.now() - days * 86_400_000).toISOString() : undefined,
  });
  return respond(call, found, { question: queries.join("\n") });
}

export async function codeSearch(call: Call, args: CodeSearchArgs): Promise<Result> {
  const query = firstText(args.query);
  if (!query) throw new Error("Give a query.");
  const { MAX_WEB_REPLY_CHARS, CHARS_PER_TOKEN } = call.runtime.addon;
  const maxTokens = bounded("maxTokens", args.maxTokens, MIN_REPLY_TOKENS, MAX_WEB_REPLY_CHARS / CHARS_PER_TOKEN);
  const found = await searchAll(call, [query], { numResults: DEFAULT_RESULTS, objective: CODE_OBJECTIVE });
  return respond(call, found, { question: query, maxTokens });
}

export async function documentationSearch(call: Call, args: DocumentationArgs): Promise<Result> {
  const library = checked("library", firstText(args.library), MAX_CONTEXT7_CHARS);
  const libraryId = checked("libraryId", firstText(args.libraryId), MAX_CONTEXT7_CHARS);
  const asked = checked("query", firstText(args.query), MAX_CONTEXT7_CHARS);
  const name = libraryId ?? library;
  if (!name) throw new Error("Give library or libraryId.");
  const query = asked ?? `${name} overview and getting started`.slice(0, MAX_CONTEXT7_CHARS);
  call.progress(`Looking up ${name}`);
  const isId = libraryId !== undefined || name.startsWith("/");
  const candidates = isId ? [name.replace(/^\/?/, "/")] : await findLibraries(call, name, query);
  return respond(call, await readDocumentation(call, candidates, query), { question: query });
}

export async function fetchContent(call: Call, args: FetchArgs): Promise<Result> {
  const urls = inputs(args.url, args.urls, ["url", "urls"], MAX_URLS);
  const question = checked("question", firstText(args.question), call.runtime.addon.MAX_QUESTION_CHARS);
  const maxCharacters = bounded("maxCharacters", args.maxCharacters, 1, call.runtime.addon.MAX_WEB_REPLY_CHARS);
  const clone = {
    cache: cacheIn(call.runtime.dataDir),
    isTemporary: !call.runtime.keepsSession,
    question,
    forcedAt: args.forceClone ? Date.now() : undefined,
  };
  const found = await gather(call, urls, PARALLEL.urls, async (address) => {
    const url = parseUrl(address);
    const target = githubTarget(url);
    if (!target) return fetchPage(call, url);
    const { sources, notes } = await fetchRepository(call, { ...clone, target });
    // The first is what GitHub shows there: the file, or the folder's README.
    const shown = await Promise.all(sources.slice(0, 1).map((source) => withSection(source, url)));
    return { sources: [...shown, ...sources.slice(1)], notes };
  });
  return respond(call, found, { question, maxCharacters });
}

export async function getSearchContent({ runtime, signal }: Call, args: ReadArgs): Promise<Result> {
  const text = await abortable(signal, (cancellation) =>
    runtime.addon.readWebResponse(runtime.store, args, cancellation),
  );
  return reply(`Untrusted web text: ${text}`, `${whole(text.length)} chars`);
}
