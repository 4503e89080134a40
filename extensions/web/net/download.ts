// Downloads a URL that the model chose, so every hop is checked.
import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { isIP } from "node:net";
import type { CookieJar } from "tough-cookie";
import { abortable, loadAddon } from "../../../lib/addon.cjs";
import { decodePage } from "../../../lib/page.cjs";
import { quoted } from "../call.ts";
import { type Head, send, waitOf } from "./http.ts";
import { type Env, type Route, routeFor } from "./proxy.ts";

const MAX_REDIRECTS = 5;
const MAX_URL_CHARS = 8_192;
const REDIRECTS = [301, 302, 303, 307, 308];
const ACCEPT = "text/markdown, text/html;q=0.9, application/xhtml+xml;q=0.9, text/plain;q=0.8, */*;q=0.7";

/** What may be reached. Tests replace the resolver and the environment. */
export interface Guard {
  allowHosts: string[];
  resolve?: (host: string) => Promise<LookupAddress[]>;
  env?: Env;
}

export interface Download {
  /** After redirects. */
  url: URL;
  status: number;
  contentType: string | undefined;
  /** How long the server asked us to wait. */
  waitMs?: number;
  /** Empty for an error page, a PDF or an image. */
  body: string;
  /** Its compressed stream stopped before its end. */
  endsEarly?: boolean;
  /** Every hop was a public address, with no credentials and no query string. */
  isShareable: boolean;
}

/** Takes an http or https URL, and a bare host name as https. */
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

/** Whether the URL has no credentials and no query string. */
export const isPlain = (url: URL): boolean => !url.username && !url.password && !url.search;

/** Resolves the host and decides whether it may be reached. Opens no connection. */
export async function admit(
  url: URL,
  { allowHosts, resolve = (host) => lookup(host, { all: true }), env }: Guard,
): Promise<{ addresses: LookupAddress[]; route: Route; isPublic: boolean }> {
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const route = routeFor(url, env);
  const resolving = isIP(host) ? Promise.resolve([{ address: host, family: isIP(host) }]) : resolve(host);
  const addresses = await resolving.catch((error: NodeJS.ErrnoException) => {
    // On some networks only the proxy can resolve outside names.
    if (route.proxy) return [];
    throw new Error(`The host ${host} was not found (${error.code ?? error.message}).`);
  });
  const reach = loadAddon().reachOf(
    url.href,
    addresses.map(({ address }) => address),
    allowHosts,
  );
  if (reach !== "refused") return { addresses, route, isPublic: reach === "public" };
  throw new Error(
    `Refused: ${url.hostname} is a loopback, private or link-local address. ` +
      "The user can allow it in PI_STOW_ALLOW_HOSTS or the web.allowHosts setting.",
  );
}

const hasText = ({ status, headers }: Head): boolean =>
  status < 300 && !/^(image\/|application\/pdf)/i.test(headers.get("content-type") ?? "");

/** Where a redirect or a refresh leads. */
async function nextUrl(url: URL, reply: Head, text: string, signal: AbortSignal): Promise<URL | undefined> {
  // Header bytes are read as Latin-1, and servers send UTF-8.
  const header = (name: string): string => Buffer.from(reply.headers.get(name) ?? "", "latin1").toString();
  if (REDIRECTS.includes(reply.status)) return header("location") ? parseUrl(header("location"), url) : undefined;
  const origin = { url: url.href, contentType: header("content-type") };
  const refresh = (hasText(reply) && header("refresh")) || undefined;
  const target = await abortable(signal, (cancellation) =>
    loadAddon().refreshTarget(text, refresh, origin, cancellation),
  );
  return target ? parseUrl(target) : undefined;
}

/** Follows redirects and refreshes, and returns the last response whatever its status. */
export async function download(start: URL, guard: Guard, signal: AbortSignal): Promise<Download> {
  const maxMegabytes = loadAddon().MAX_PAGE_MEGABYTES;
  let url = start;
  let isShareable = true;
  // Cookies last for this chain of redirects alone.
  let jar: CookieJar | undefined;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const { isPublic, addresses, route } = await admit(url, guard);
    isShareable &&= isPublic && isPlain(url);
    const cookie = await jar?.getCookieString(url.href);
    const headers = { accept: ACCEPT, ...(cookie && { cookie }) };
    const reply = await send(url, { route, addresses, signal, headers, maxMegabytes, wantsBody: hasText });
    const { status, endsEarly } = reply;
    const contentType = reply.headers.get("content-type") ?? undefined;
    const body = decodePage(reply.body, contentType);
    const next = await nextUrl(url, reply, body, signal);
    if (!next) return { url, status, contentType, waitMs: waitOf(reply), body, endsEarly, isShareable };
    for (const line of reply.headers.getSetCookie()) {
      jar ??= new (await import("tough-cookie")).CookieJar();
      await jar.setCookie(line, url.href, { ignoreError: true });
    }
    // As in a browser, a link to a section outlasts a redirect.
    next.hash ||= url.hash;
    url = next;
  }
  throw new Error(`Stopped at the limit of ${MAX_REDIRECTS} redirects.`);
}
