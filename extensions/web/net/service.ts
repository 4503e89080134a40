// Calls to Exa and Context7. Their URLs come from the user's settings, so the address guard does not apply.

import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../errors.ts";
import type { Retrieval } from "../call.ts";
import { withoutKeys } from "../keys.ts";
import { withDeadline } from "./deadline.ts";
import { send, TooLarge, waitOf } from "./http.ts";
import { routeFor } from "./proxy.ts";

const ATTEMPTS = 3;
const FIRST_BACKOFF_MS = 500;
/** A longer wait is a spent quota, which the model should hear of at once. */
const MAX_WAIT_MS = 10_000;
const DEADLINE_MS = 45_000;
const MAX_REPLY_MEGABYTES = 40;
const PASSING_STATUSES = [202, 429, 500, 502, 503, 504];

export interface ServiceRequest {
  service: string;
  url: URL;
  headers: Record<string, string>;
  json?: object;
}

export interface ServiceReply {
  status: number;
  text: string;
  /** How long the service asked us to wait. */
  waitMs: number | undefined;
}

export const endpoint = (base: string, path: string): URL => new URL(base.replace(/\/+$/, "") + path);

async function attempt({ url, headers, json }: ServiceRequest, signal: AbortSignal): Promise<ServiceReply> {
  const body = json && JSON.stringify(json);
  const sent = { accept: "application/json", ...(json && { "content-type": "application/json" }), ...headers };
  const exchange = { signal, headers: sent, body, route: routeFor(url), maxMegabytes: MAX_REPLY_MEGABYTES };
  const reply = await send(url, exchange);
  if (reply.endsEarly) throw new Error("The response broke off.");
  return { status: reply.status, text: reply.body.toString(), waitMs: waitOf(reply) };
}

/** Retries what may pass, and returns the last reply whatever its status. Never follows a redirect with a key. */
export function callService({ keys, signal: outer }: Retrieval, request: ServiceRequest): Promise<ServiceReply> {
  return withDeadline(outer, DEADLINE_MS, `a call to ${request.service}`, async (signal) => {
    for (let tries = 1; ; tries++) {
      let waitMs = FIRST_BACKOFF_MS * 2 ** (tries - 1);
      try {
        const reply = await attempt(request, signal);
        waitMs = reply.waitMs ?? waitMs;
        const isFinal = tries === ATTEMPTS || waitMs > MAX_WAIT_MS || !PASSING_STATUSES.includes(reply.status);
        if (isFinal) return { ...reply, text: withoutKeys(reply.text, keys) };
      } catch (error) {
        if (tries === ATTEMPTS || error instanceof TooLarge) throw new Error(`${request.service}: ${messageOf(error)}`);
      }
      await sleep(waitMs, undefined, { signal });
    }
  });
}
