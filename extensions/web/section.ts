// A link to a section of a text that we did not extract ourselves.

import { loadAddon } from "../../lib/addon.cjs";
import type { WebSource } from "../../lib/native.js";

/** The source with the place in it that the URL's fragment points to. */
export async function withSection(source: WebSource, url: URL): Promise<WebSource> {
  const section = url.hash ? await loadAddon().findSection(source.text, url.hash.slice(1)) : null;
  return section ? { ...source, section } : source;
}
