// Downloads a URL that the model chose, so every hop is checked.
import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { STATUS_CODES } from "node:http";
import { isIP } from "node:net";
import { loadAddon } from "../../../lib/addon.cjs";
import { quoted } from "../call.ts";
import { readBody, send } from "./http.ts";
import { hostOf, proxyFor } from "./proxy.ts";

const MAX_REDIRECTS = 5;
const MAX_PAGE_MEGABYTES = 10;
const MAX_URL_CHARS = 8_192;
const REDIRECTS = [301, 302, 303, 307, 308];
const ACCEPT = "text/html, text/markdown, text/plain;q=0.9, */*;q=0.8";

export interface Guard {
  allowHosts: string[];
  resolve?: (host: string) => Promise<LookupAddress[]>;
  env?: Record<string, string | undefined>;
}

export interface Download {
  /** After redirects. */
  url: URL;
  status: number;
  contentType: string | undefined;
  /** Empty for an error page, a PDF or an image. */
  body: Buffer;
  /** Every hop was a public address, with no credentials and no query string. */
  isShareable: boolean;
}

export function parseUrl(text: string, base?: URL): URL {
  if (text.length > MAX_URL_CHARS) throw new Error("The URL is over the limit of 8,192 characters.");
  const lacksScheme = !base && /^[\w-]+(\.[\w-]+)+(:\d+)?([/?#]|$)/.test(text);
  const address = lacksScheme ? `https://${text}` : text;
  if (!URL.canParse(address, base?.href)) throw new Error("This is not a valid URL.");
  const url = new URL(address, base);
  if (url.protocol === "http:" || url.protocol === "https:") return url;
  throw new Error(`Only http and https URLs are fetched, not ${quoted(url.protocol, 20)}`);
}

/** For replies and the store: without credentials. */
export const shownUrl = (url: URL | string): string => String(url).replace(/^([^/]*\/\/)[^/?#]*@/, "$1");

export const isPlain = (url: URL): boolean => !url.username && !url.password && !url.search;

export const statusText = (status: number): string => `HTTP ${status} ${STATUS_CODES[status] ?? ""}`.trim();

/** Resolves the host and decides whether it may be reached. Opens no connection. */
export async function admit(
  url: URL,
  { allowHosts, resolve = (host) => lookup(host, { all: true }), env }: Guard,
): Promise<{ addresses: LookupAddress[]; proxy: URL | undefined; isPublic: boolean }> {
  const [host, proxy] = [hostOf(url), proxyFor(url, env)];
  const resolving = isIP(host) ? Promise.resolve([{ address: host, family: isIP(host) }]) : resolve(host);
  const addresses = await resolving.catch((error: NodeJS.ErrnoException) => {
    // On some networks only the proxy can resolve outside names.
    if (proxy) return [];
    throw new Error(`The host ${host} was not found (${error.code ?? error.message}).`);
  });
  const reach = loadAddon().reachOf(
    url.href,
    addresses.map(({ address }) => address),
    allowHosts,
  );
  if (reach !== "refused") return { addresses, proxy, isPublic: reach === "public" };
  throw new Error(
    `Refused: ${url.hostname} is a loopback, private or link-local address. ` +
      "The user can allow it in PI_STOW_ALLOW_HOSTS or the web.allowHosts setting.",
  );
}

export async function download(start: URL, guard: Guard, signal: AbortSignal): Promise<Download> {
  let [url, isShareable] = [start, true];
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const { isPublic, ...route } = await admit(url, guard);
    isShareable &&= isPublic && isPlain(url);
    const response = await send(url, { ...route, signal, headers: { accept: ACCEPT } });
    const [status, { location, "content-type": contentType }] = [response.statusCode ?? 0, response.headers];
    const hasText = status < 300 && !/^(image\/|application\/pdf)/i.test(contentType ?? "");
    const body = hasText ? await readBody(response, MAX_PAGE_MEGABYTES) : Buffer.alloc(0);
    response.destroy();
    if (!REDIRECTS.includes(status) || !location) return { url, status, contentType, body, isShareable };
    // Node reads header bytes as Latin-1, and servers send UTF-8.
    url = parseUrl(Buffer.from(location, "latin1").toString(), url);
  }
  throw new Error(`Stopped at the limit of ${MAX_REDIRECTS} redirects.`);
}
