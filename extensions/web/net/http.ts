// One HTTP exchange, on a connection of its own: a pooled socket would skip the address check.
import type { LookupAddress } from "node:dns";
import { STATUS_CODES } from "node:http";
import type { LookupFunction } from "node:net";
import { unescape as percentDecode } from "node:querystring";
// By path, because Bun answers the bare name with a stand-in that ignores dispatchers.
import { type Dispatcher, EnvHttpProxyAgent, fetch, type Headers, type Response } from "undici/index.js";
import { endsEarly } from "./compression.ts";
import type { Route } from "./proxy.ts";

/** As much as Chrome accepts. */
const MAX_HEADER_BYTES = 262_144;
const USER_AGENT = "Mozilla/5.0 (compatible; pi-stow)";

export interface Exchange {
  signal: AbortSignal;
  headers: Record<string, string>;
  /** Makes it a POST. */
  body?: string;
  route: Route;
  /** Unless a proxy is asked, connect only to these, whatever DNS says by now. */
  addresses?: LookupAddress[];
  /** Of the decompressed body. */
  maxMegabytes: number;
  /** By default every body is read. */
  wantsBody?(head: Head): boolean;
}

export interface Head {
  status: number;
  headers: Headers;
}

export interface Reply extends Head {
  /** Decompressed. */
  body: Buffer;
  /** Its compressed stream stopped before its end. */
  endsEarly: boolean;
}

/** Not worth another attempt. */
export class TooLarge extends Error {}

/** Such as `HTTP 404 Not Found`. */
export const statusText = (status: number): string => `HTTP ${status} ${STATUS_CODES[status] ?? ""}`.trim();

/** How long the server asks us to wait. */
export function waitOf({ status, headers }: Head): number | undefined {
  const after = headers.get("retry-after");
  const reset = status === 429 ? Number(headers.get("ratelimit-reset") ?? Number.NaN) * 1000 : Number.NaN;
  const ms = after && /^[\d.]+$/.test(after) ? Number(after) * 1000 : (after ? Date.parse(after) : reset) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

/** A sentence to append, or nothing. */
export const waitAdvice = ({ waitMs }: { waitMs?: number }): string =>
  waitMs ? ` Try again in ${Math.ceil(waitMs / 1000)} s.` : "";

const basicOf = ({ username, password }: URL): string | undefined =>
  username || password
    ? `Basic ${Buffer.from(percentDecode(`${username}:${password}`)).toString("base64")}`
    : undefined;

function pinnedTo(addresses: LookupAddress[]): LookupFunction {
  const [first] = addresses;
  return (name, options, done) =>
    setImmediate(() => {
      if (!first) done(new Error(`the host ${name} was not found`), []);
      else if (options.all) done(null, addresses);
      else done(null, first.address, first.family);
    });
}

function agentFor({ route, addresses }: Exchange): Dispatcher {
  return new EnvHttpProxyAgent({
    httpProxy: route.proxy,
    httpsProxy: route.proxy,
    noProxy: route.noProxy,
    proxyTunnel: false,
    maxHeaderSize: MAX_HEADER_BYTES,
    connect: addresses && { lookup: pinnedTo(addresses) },
  });
}

const tooLarge = (megabytes: number): Error => new TooLarge(`The response is over the limit of ${megabytes} MB.`);

/** Collects the body as it is sent, since `fetch` hides whether a compressed one was whole. */
function copyingTo(chunks: Buffer[], maxMegabytes: number): Dispatcher.DispatcherComposeInterceptor {
  return (dispatch) => (options, handler) => {
    const passOn = handler.onResponseData?.bind(handler);
    let size = 0;
    handler.onResponseData = (controller, chunk) => {
      size += chunk.length;
      if (size > maxMegabytes * 1e6) return controller.abort(tooLarge(maxMegabytes));
      chunks.push(chunk);
      passOn?.(controller, chunk);
    };
    return dispatch(options, handler);
  };
}

/** `fetch` wraps every failure in the same words. */
function causeOf(error: unknown): string {
  const { cause, message, code } = error as NodeJS.ErrnoException;
  return (cause instanceof Error && causeOf(cause)) || message || code || "";
}

async function readBody({ body }: Response, maxMegabytes: number): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of body ?? []) {
      size += chunk.length;
      if (size > maxMegabytes * 1e6) throw tooLarge(maxMegabytes);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  } catch (error) {
    const refusal = [error, (error as Error).cause].find((cause) => cause instanceof TooLarge);
    throw refusal ?? new Error(`The response broke off: ${causeOf(error)}.`);
  }
}

/** Follows no redirect. */
export async function send(url: URL, exchange: Exchange): Promise<Reply> {
  const { signal, body, route, maxMegabytes, wantsBody = () => true } = exchange;
  const authorization = basicOf(url);
  const agent = agentFor(exchange);
  const asSent: Buffer[] = [];
  const dispatcher = agent.compose(copyingTo(asSent, maxMegabytes));
  const headers = { "user-agent": USER_AGENT, ...(authorization && { authorization }), ...exchange.headers };
  const request = { method: body === undefined ? "GET" : "POST", headers, body, dispatcher, signal };
  try {
    const response = await fetch(url.origin + url.pathname + url.search, { ...request, redirect: "manual" }).catch(
      (error: unknown) => {
        throw new Error(
          `The connection to ${url.host}${route.proxy && ", with a proxy set,"} failed: ${causeOf(error)}.`,
        );
      },
    );
    const head = { status: response.status, headers: response.headers };
    if (!wantsBody(head)) return { ...head, body: Buffer.alloc(0), endsEarly: false };
    const content = await readBody(response, maxMegabytes);
    const coding = head.headers.get("content-encoding");
    return {
      ...head,
      body: content,
      endsEarly: !!coding && (await endsEarly(Buffer.concat(asSent), coding)),
    };
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    void agent.destroy().catch(() => undefined);
  }
}
