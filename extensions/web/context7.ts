import type { WebSource } from "../../lib/native.js";
import { type Found, quoted, type Retrieval } from "./call.ts";
import { KEY_FILE } from "./keys.ts";
import { statusText } from "./net/download.ts";
import {
  callService,
  endpoint,
  type Json,
  listOf,
  objectOf,
  parseJson,
  type ServiceReply,
  textOf,
  waitAdvice,
} from "./net/service.ts";

const MAX_REDIRECTS = 3;
const MAX_CANDIDATES = 4;
const WHERE_KEYS_GO = `CONTEXT7_API_KEY, or context7ApiKey in ${KEY_FILE}`;

function get(retrieval: Retrieval, path: string, parameters: Record<string, string>): Promise<ServiceReply> {
  const url = endpoint(retrieval.settings.context7BaseUrl, `${path}?${new URLSearchParams(parameters)}`);
  const key = retrieval.keys.context7;
  return callService(retrieval, { service: "Context7", url, headers: key ? { authorization: `Bearer ${key}` } : {} });
}

function bodyOf(reply: ServiceReply, { keys }: Retrieval): Json {
  const body = reply.text.trim() ? parseJson(reply.text) : {};
  if (reply.status === 200) {
    if (!body) throw new Error("Context7's reply is not in the documented format.");
    return body;
  }
  if (reply.status === 202) throw new Error("Context7 is still indexing this library. Try again later.");
  if (reply.status === 429 && !keys.context7) {
    throw new Error(`Context7's keyless quota is spent.${waitAdvice(reply)} To go on, set ${WHERE_KEYS_GO}.`);
  }
  const said = quoted([textOf(body?.error), textOf(body?.message)].filter(Boolean).join(": "));
  const advice = reply.status === 401 ? ` Check ${WHERE_KEYS_GO}.` : waitAdvice(reply);
  throw new Error(`Context7 answered ${statusText(reply.status)}${said && ` (${said})`}.${advice}`);
}

/** Best first. */
export async function findLibraries(retrieval: Retrieval, libraryName: string, query: string): Promise<string[]> {
  const body = bodyOf(await get(retrieval, "/v2/libs/search", { libraryName, query }), retrieval);
  const ids = listOf(body.results).map((result) => textOf(objectOf(result).id));
  if (!ids.some(Boolean)) throw new Error(`Context7 has no library named "${libraryName}".`);
  return ids.filter(Boolean).slice(0, MAX_CANDIDATES);
}

async function context(retrieval: Retrieval, first: string, query: string): Promise<[string, ServiceReply]> {
  let libraryId = first;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const reply = await get(retrieval, "/v2/context", { libraryId, query, type: "json" });
    const movedTo = reply.status === 301 && textOf(parseJson(reply.text)?.redirectUrl);
    if (!movedTo) return [libraryId, reply];
    libraryId = movedTo;
  }
  throw new Error(`Context7 redirected ${first} more than ${MAX_REDIRECTS} times.`);
}

function listing({ language, code }: Json): string {
  const fence = (textOf(code).match(/`{3,}/g) ?? []).reduce(
    (own, run) => (run.length < own.length ? own : `${run}\``),
    "```",
  );
  return `${fence}${textOf(language).replace(/[^\w+#-]/g, "")}\n${textOf(code)}\n${fence}`;
}

/** One source for each page that snippets come from. */
function sourcesOf(body: Json, query: string): WebSource[] {
  const pages = new Map<string, string[]>();
  const add = (page: unknown, title: unknown, parts: string[]): void => {
    const url = textOf(page).replace(/#_snippet_\d+$/, "");
    const text = [textOf(title) && `## ${quoted(title)}`, ...parts].filter(Boolean).join("\n\n");
    if (text) pages.set(url, [...(pages.get(url) ?? []), text]);
  };
  for (const { codeId, codeTitle, codeDescription, codeList } of listOf(body.codeSnippets).map(objectOf)) {
    add(codeId, codeTitle, [textOf(codeDescription), ...listOf(codeList).map(objectOf).map(listing)]);
  }
  for (const { pageId, breadcrumb, content } of listOf(body.infoSnippets).map(objectOf)) {
    add(pageId, breadcrumb, [textOf(content)]);
  }
  return [...pages].map(([url, texts]) => ({ url, query, text: texts.join("\n\n") }));
}

/** The documentation of the first candidate that Context7 can serve. */
export async function readDocumentation(retrieval: Retrieval, candidates: string[], query: string): Promise<Found> {
  const [first = "", ...others] = candidates;
  const [libraryId, reply] = await context(retrieval, first, query);
  if (reply.status === 422 && others.length) {
    const { sources, notes } = await readDocumentation(retrieval, others, query);
    return { sources, notes: [`Context7 cannot serve ${quoted(first)}.`, ...notes] };
  }
  const alternatives = others.length ? ` Other matches: ${quoted(others.join(", "))}` : "";
  return {
    sources: sourcesOf(bodyOf(reply, retrieval), query),
    notes: [`Library ${quoted(libraryId)}.${alternatives}`],
  };
}
