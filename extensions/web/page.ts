// One URL to one source: our own extraction, or Exa's text for what we cannot read.

import type { WebSource } from "../../lib/native.js";
import { extractPage } from "../../lib/page.cjs";
import { messageOf } from "../errors.ts";
import type { Found, Retrieval } from "./call.ts";
import { contentsFromExa, wasGivenByExa, withoutFragment } from "./exa.ts";
import { withDeadline } from "./net/deadline.ts";
import { type Download, download, shownUrl } from "./net/download.ts";
import { statusText, waitAdvice } from "./net/http.ts";
import { withSection } from "./section.ts";

const DEADLINE_MS = 30_000;
/** The page is not there, or not for everyone, so nobody else is asked for it. */
const FINAL_STATUSES = [401, 404, 407, 410];
const ENDS_EARLY = "The server ended the compressed page early, so this text may be incomplete.";

async function extract(downloaded: Download, signal: AbortSignal): Promise<WebSource> {
  const { url, status, contentType, body } = downloaded;
  if (status >= 300) throw new Error(`${statusText(status)}.${waitAdvice(downloaded)}`);
  const origin = { url: shownUrl(url), contentType };
  const page = await extractPage(body, origin, signal);
  // In the text too, for whoever reads the stored page to its end.
  const text = downloaded.endsEarly ? `${page.text}\n\n[${ENDS_EARLY}]` : page.text;
  return { ...page, text, url: origin.url };
}

/** A path can be the secret, as a webhook's or a shared document's is, so Exa learns no URL without consent. */
function mayAskExa({ settings }: Retrieval, asked: URL, { status, isShareable }: Download): boolean {
  return !FINAL_STATUSES.includes(status) && (wasGivenByExa(asked) || (settings.exaFallback && isShareable));
}

/** Reads what was downloaded from `asked`. A failure always names our own cause first. */
export async function readDownload(retrieval: Retrieval, asked: URL, downloaded: Download): Promise<Found> {
  try {
    const source = await extract(downloaded, retrieval.signal);
    return { sources: [source], notes: downloaded.endsEarly ? [`${source.url}: ${ENDS_EARLY}`] : [] };
  } catch (cause) {
    const error = downloaded.endsEarly
      ? new Error(`The server ended the compressed page early. ${messageOf(cause)}`)
      : cause;
    if (!mayAskExa(retrieval, asked, downloaded)) throw error;
    const source = await contentsFromExa(retrieval, withoutFragment(asked)).catch((second: unknown) => {
      // Without a key, Exa's complaint would be about the key, which is not why this page failed.
      throw retrieval.keys.exa ? new Error(`${messageOf(error)} ${messageOf(second)}`) : error;
    });
    const notes = [`${source.url}: ${messageOf(error)} Its text is from Exa.`];
    return { sources: [await withSection(source, asked)], notes };
  }
}

/** Downloads and reads one URL, within the deadline. */
export function fetchPage(retrieval: Retrieval, url: URL): Promise<Found> {
  const allowHosts = [...retrieval.settings.allowHosts, ...(process.env.PI_STOW_ALLOW_HOSTS?.split(",") ?? [])];
  return withDeadline(retrieval.signal, DEADLINE_MS, "a URL", async (signal) =>
    readDownload({ ...retrieval, signal }, url, await download(url, { allowHosts }, signal)),
  );
}
