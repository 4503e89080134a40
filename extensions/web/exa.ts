// Exa: the REST API with a key, and its keyless MCP endpoint without one.
import type { WebSource } from "../../lib/native.js";
import { quoted, type Retrieval } from "./call.ts";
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

const unreadable = (): Error => new Error("Exa's reply is not in the documented format.");

async function callRest(retrieval: Retrieval, key: string, path: string, json: object): Promise<Json> {
  const url = endpoint(retrieval.settings.exaBaseUrl, path);
  const reply = await callService(retrieval, { service: "Exa", url, headers: { "x-api-key": key }, json });
  const body = parseJson(reply.text);
  if (reply.status === 200) {
    if (!body) throw unreadable();
    return body;
  }
  const said = quoted([textOf(body?.tag), textOf(body?.error)].filter(Boolean).join(": "));
  const advice = reply.status === 401 ? ` Check ${WHERE_KEYS_GO}.` : waitAdvice(reply);
  throw new Error(`Exa answered ${statusText(reply.status)}${said && ` (${said})`}.${advice}`);
}

/** The reply is JSON, or an event stream in which one event holds it. */
function rpcMessage({ text }: ServiceReply): Json | undefined {
  const dataOf = (event: string): string =>
    event
      .split(/\r?\n/)
      .filter((line) => line.startsWith("data:"))
      .map((line) => line.slice(5))
      .join("\n");
  const messages = [text, ...text.split(/\r?\n\r?\n/).map(dataOf)].map(parseJson);
  return messages.find((message) => message?.result || message?.error);
}

async function callKeyless(retrieval: Retrieval, name: string, args: object): Promise<string> {
  const url = new URL(retrieval.settings.exaKeylessUrl);
  url.searchParams.set("tools", name);
  const json = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } };
  const headers = { accept: "application/json, text/event-stream" };
  const reply = await callService(retrieval, { service: "Exa", url, headers, json });
  const message = rpcMessage(reply);
  const result = objectOf(message?.result);
  const text = listOf(result.content)
    .map((part) => textOf(objectOf(part).text))
    .join("\n");
  if (reply.status === 200 && !message) throw unreadable();
  if (reply.status === 200 && !message?.error && !result.isError) return text;

  const said = textOf(objectOf(message?.error).message) || text;
  if (reply.status === 429 || (!said.startsWith("Error fetching") && /rate.?limit|quota|\b429\b/i.test(said))) {
    throw new Error(`Exa's keyless quota is spent.${waitAdvice(reply)} To go on, set ${WHERE_KEYS_GO}.`);
  }
  throw new Error(`Exa answered: ${quoted(said) || statusText(reply.status)}`);
}

function sourceOf(result: Json): WebSource {
  const text = textOf(result.text);
  const highlights = listOf(result.highlights).map(textOf);
  const date = textOf(result.publishedDate).slice(0, 10);
  return {
    title: [date, textOf(result.title)].filter(Boolean).join(" "),
    url: textOf(result.url) || textOf(result.id),
    text: text.trim() ? text : highlights.join("\n\n"),
  };
}

export async function searchExa(retrieval: Retrieval, { objective, ...search }: Search): Promise<WebSource[]> {
  const key = retrieval.keys.exa;
  let body: Json | undefined;
  if (key) {
    const contents = { text: true, highlights: true };
    body = await callRest(retrieval, key, "/search", { ...search, objective, type: "auto", contents });
  } else {
    // Unlike web_search_exa, this tool takes the filters and answers in JSON, where no page can forge a record.
    const args = { ...search, enableHighlights: true, textMaxCharacters: KEYLESS_TEXT_CHARS };
    const text = await callKeyless(retrieval, "web_search_advanced_exa", args);
    body = /^\s*no\b/i.test(text) ? { results: [] } : parseJson(text);
  }
  if (!Array.isArray(body?.results)) throw unreadable();
  return body.results
    .slice(0, search.numResults)
    .map(objectOf)
    .map(sourceOf)
    .filter((source) => source.url);
}

/** Exa's text of one page. */
export async function contentsFromExa(retrieval: Retrieval, url: string): Promise<WebSource> {
  const key = retrieval.keys.exa;
  let source: WebSource;
  if (key) {
    const body = await callRest(retrieval, key, "/contents", { urls: [url], text: true });
    const status = listOf(body.statuses)
      .map(objectOf)
      .find(({ id }) => id === url);
    if (status?.status === "error") throw new Error(`Exa answered: ${quoted(objectOf(status.error).tag) || "error"}`);
    source = sourceOf(objectOf(listOf(body.results)[0]));
  } else {
    const page = await callKeyless(retrieval, "web_fetch_exa", { urls: [url], maxCharacters: KEYLESS_TEXT_CHARS });
    const [, title, text = ""] = page.match(/^\s*#(.*)\n+URL:.*\n([\s\S]*)$/) ?? [];
    source = { title: title?.trim(), text: text.trim() };
  }
  if (!source.text.trim()) throw new Error("Exa has no text for it.");
  return { ...source, url };
}
