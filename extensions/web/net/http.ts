// One HTTP exchange. Built on node:http because `fetch` cannot be held to checked addresses, and
// pi replaces its dispatcher.
import type { LookupAddress } from "node:dns";
import http, { type IncomingMessage } from "node:http";
import https, { type RequestOptions } from "node:https";
import type { LookupFunction } from "node:net";
import { unescape as percentDecode } from "node:querystring";
import { pipeline, type Readable, type Transform } from "node:stream";
import zlib from "node:zlib";
import { lazy } from "../../lazy.ts";
import { hostOf, portOf } from "./proxy.ts";

const tunnelling = lazy(() => import("https-proxy-agent"));

export interface Exchange {
  signal: AbortSignal;
  headers: Record<string, string>;
  /** Makes it a POST. */
  body?: string;
  proxy?: URL;
  /** Connect only to these, whatever DNS says by now. */
  addresses?: LookupAddress[];
}

export class TooLarge extends Error {}

const COMMON_HEADERS = { "user-agent": "Mozilla/5.0 (compatible; pi-stow)", "accept-encoding": "gzip, br" };
const DECODERS = new Map<string, () => Transform>([
  ["gzip", zlib.createUnzip],
  ["x-gzip", zlib.createUnzip],
  ["deflate", zlib.createUnzip],
  ["br", zlib.createBrotliDecompress],
]);

function credentials(header: string, { username, password }: URL): Record<string, string> {
  if (!username && !password) return {};
  return { [header]: `Basic ${Buffer.from(percentDecode(`${username}:${password}`)).toString("base64")}` };
}

const pinnedTo =
  (addresses: LookupAddress[]): LookupFunction =>
  (_name, options, done) =>
    setImmediate(() =>
      options.all ? done(null, addresses) : done(null, addresses[0]?.address ?? "", addresses[0]?.family),
    );

async function route(url: URL, { signal, proxy, addresses, ...exchange }: Exchange): Promise<RequestOptions> {
  const place = (to: URL): RequestOptions => ({ protocol: to.protocol, hostname: hostOf(to), port: portOf(to) });
  const path = url.pathname + url.search;
  const headers = { ...COMMON_HEADERS, ...credentials("authorization", url), ...exchange.headers };
  // No shared agent: a pooled socket would skip the address check.
  if (!proxy) return { ...place(url), path, headers, agent: false, lookup: addresses && pinnedTo(addresses) };
  if (url.protocol === "https:") {
    const { HttpsProxyAgent } = await tunnelling();
    return { ...place(url), path, headers, agent: new HttpsProxyAgent(proxy, { signal }) };
  }
  const viaProxy = { ...headers, host: url.host, ...credentials("proxy-authorization", proxy) };
  return { ...place(proxy), path: url.origin + path, headers: viaProxy, agent: false };
}

/** Follows no redirect. Read the response with {@link readBody}, or destroy it. */
export async function send(url: URL, exchange: Exchange): Promise<IncomingMessage> {
  const { signal, body } = exchange;
  const options = { ...(await route(url, exchange)), method: body === undefined ? "GET" : "POST" };
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const request = (options.protocol === "https:" ? https : http).request(options, (response) => {
      // An abort before anyone reads must not become an uncaught error.
      resolve(response.on("error", () => undefined));
    });
    const abort = (): void => {
      request.destroy();
      reject(signal.reason);
    };
    signal.addEventListener("abort", abort, { once: true });
    request.on("error", (error: NodeJS.ErrnoException) => {
      const target = exchange.proxy ? "the proxy" : url.host;
      reject(new Error(`The connection to ${target} failed: ${error.message || error.code}.`));
    });
    request.end(body);
  });
}

/** The decompressed body. Stops reading at the limit. */
export async function readBody(response: IncomingMessage, maxMegabytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    const encoding = response.headers["content-encoding"]?.trim().toLowerCase() ?? "";
    const decoder = DECODERS.get(encoding)?.();
    const stream: Readable = decoder ? pipeline(response, decoder, () => undefined) : response;
    for await (const chunk of stream as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > maxMegabytes * 1e6) throw new TooLarge(`The response is over the limit of ${maxMegabytes} MB.`);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  } catch (error) {
    throw error instanceof TooLarge ? error : new Error(`The response broke off: ${(error as Error).message}.`);
  } finally {
    response.destroy();
  }
}
