// Exa: the REST API with a key, and its keyless MCP endpoint without one.
import { type Static, Type } from "typebox";
import type { WebSource } from "../../lib/native.js";
import { quoted, type Retrieval } from "./call.ts";
import { KEY_FILE } from "./keys.ts";
import { statusText, waitAdvice } from "./net/http.ts";
import { matching, maybe, maybeText, unreadable, validated } from "./net/reply.ts";
import { callService, endpoint } from "./net/service.ts";

/** The keyless tools cut text unless told otherwise. */
const KEYLESS_TEXT_CHARS = 200_000;
const WHERE_KEYS_GO = `EXA_API_KEY, or exaApiKey in ${KEY_FILE}`;

export interface Search {
  query: string;
  numResults: number;
  /** The wider goal. Only the REST API takes it. */
  objective?: string;
  includeDomains?: string[];
  excludeDomains?: string[];
  startPublishedDate?: string;
}

const Page = Type.Object({
  id: maybeText,
  url: maybeText,
  title: maybeText,
  publishedDate: maybeText,
  text: maybeText,
  highlights: maybe(Type.Array(Type.String())),
});
const Results = Type.Object({ results: Type.Array(Page) });
/** A keyless search that finds nothing has no `results`. */
const KeylessResults = Type.Object({ results: maybe(Type.Array(Page)), error: Type.Optional(Type.Null()) });
const Status = Type.Object({ id: maybeText, status: maybeText, error: maybe(Type.Object({ tag: maybeText })) });
const Contents = Type.Object({ results: maybe(Type.Array(Page)), statuses: maybe(Type.Array(Status)) });
const Refusal = Type.Object({ tag: maybeText, error: maybeText });
const RpcMessage = Type.Object({
  result: maybe(
    Type.Object({ content: maybe(Type.Array(Type.Object({ text: maybeText }))), isError: maybe(Type.Boolean()) }),
  ),
  error: maybe(Type.Object({ message: maybeText })),
});

async function callRest(retrieval: Retrieval, key: string, path: string, json: object): Promise<string> {
  const url = endpoint(retrieval.settings.exaBaseUrl, path);
  const reply = await callService(retrieval, { service: "Exa", url, headers: { "x-api-key": key }, json });
  if (reply.status === 200) return reply.text;
  const refusal = matching(Refusal, reply.text);
  const said = quoted([refusal?.tag, refusal?.error].filter(Boolean).join(": "));
  const advice = reply.status === 401 ? ` Check ${WHERE_KEYS_GO}.` : waitAdvice(reply);
  throw new Error(`Exa answered ${statusText(reply.status)}${said && ` (${said})`}.${advice}`);
}

/** The reply is JSON, or an event stream in which one event holds it. */
function rpcMessage(text: string): Static<typeof RpcMessage> | undefined {
  const dataOf = (event: string): string =>
    event
      .split(/\r?\n/)
      .filter((line) => line.startsWith("data:"))
      .map((line) => line.slice(5))
      .join("\n");
  const messages = [text, ...text.split(/\r?\n\r?\n/).map(dataOf)].map((data) => matching(RpcMessage, data));
  return messages.find((message) => message?.result || message?.error);
}

async function callKeyless(retrieval: Retrieval, name: string, args: object): Promise<string> {
  const url = new URL(retrieval.settings.exaKeylessUrl);
  url.searchParams.set("tools", name);
  const json = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } };
  const headers = { accept: "application/json, text/event-stream" };
  const reply = await callService(retrieval, { service: "Exa", url, headers, json });
  const message = rpcMessage(reply.text);
  const text = (message?.result?.content ?? []).map((part) => part.text ?? "").join("\n");
  if (reply.status === 200 && !message) throw unreadable("Exa", "it holds no JSON-RPC result");
  if (reply.status === 200 && !message?.error && !message?.result?.isError) return text;

  const said = message?.error?.message || text;
  if (reply.status === 429 || (!said.startsWith("Error fetching") && /rate.?limit|quota|\b429\b/i.test(said))) {
    throw new Error(`Exa's keyless quota is spent.${waitAdvice(reply)} To go on, set ${WHERE_KEYS_GO}.`);
  }
  throw new Error(`Exa answered: ${quoted(said) || statusText(reply.status)}`);
}

function sourceOf({ id, url, title, publishedDate, text, highlights }: Static<typeof Page>): WebSource {
  return {
    title: [publishedDate?.slice(0, 10), title].filter(Boolean).join(" "),
    url: url || id || "",
    text: text?.trim() ? text : (highlights ?? []).join("\n\n"),
  };
}

async function search(retrieval: Retrieval, { objective, ...wanted }: Search): Promise<Static<typeof Page>[]> {
  const key = retrieval.keys.exa;
  if (key) {
    const request = { ...wanted, objective, type: "auto", contents: { text: true, highlights: true } };
    return validated("Exa", Results, await callRest(retrieval, key, "/search", request)).results;
  }
  // Unlike web_search_exa, this tool takes the filters and answers in JSON, where no page can forge a record.
  const args = { ...wanted, enableHighlights: true, textMaxCharacters: KEYLESS_TEXT_CHARS };
  const text = await callKeyless(retrieval, "web_search_advanced_exa", args);
  return /^\s*(no\b|$)/i.test(text) ? [] : (validated("Exa", KeylessResults, text).results ?? []);
}

/** The URLs in Exa's results since pi started. Asking for one of these tells Exa nothing new. */
const givenUrls = new Set<string>();

export const withoutFragment = (url: URL): string => url.href.replace(/#.*/s, "");

/** Whether a search in this process gave exactly this URL. */
export const wasGivenByExa = (url: URL): boolean => givenUrls.has(withoutFragment(url));

/** Exa's results, best first, each with its text. */
export async function searchExa(retrieval: Retrieval, wanted: Search): Promise<WebSource[]> {
  const pages = await search(retrieval, wanted);
  const sources = pages.slice(0, wanted.numResults).map(sourceOf);
  for (const { url = "" } of sources) if (URL.canParse(url)) givenUrls.add(withoutFragment(new URL(url)));
  return sources.filter((source) => source.url);
}

/** Exa's text of one page. */
export async function contentsFromExa(retrieval: Retrieval, url: string): Promise<WebSource> {
  const key = retrieval.keys.exa;
  let source: WebSource;
  if (key) {
    const reply = await callRest(retrieval, key, "/contents", { urls: [url], text: true });
    const { results, statuses } = validated("Exa", Contents, reply);
    const status = statuses?.find(({ id }) => id === url);
    if (status?.status === "error") throw new Error(`Exa answered: ${quoted(status.error?.tag) || "error"}`);
    source = sourceOf(results?.[0] ?? {});
  } else {
    const page = await callKeyless(retrieval, "web_fetch_exa", { urls: [url], maxCharacters: KEYLESS_TEXT_CHARS });
    const [, title, text = ""] = page.match(/^\s*#(.*)\n+URL:.*\n([\s\S]*)$/) ?? [];
    source = { title: title?.trim(), text: text.trim() };
  }
  if (!source.text.trim()) throw new Error("Exa has no text for it.");
  return { ...source, url };
}
