import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { Hit } from "../../lib/native.js";
import { truncateToWidth } from "../pi-compat.ts";
import type { Runtime } from "../runtime.ts";
import { fetchEntry, MAX_CHARS, searchSessions } from "./tools.ts";

/** pi's list does not scroll, so this many have to fit on a screen. */
const LISTED = 15;

function label(hit: Hit, index: number): string {
  const firstMatch = hit.highlights[0]?.[0] ?? 0;
  const from = firstMatch > 30 ? hit.snippet.lastIndexOf(" ", firstMatch - 15) + 1 : 0;
  const facts = `${String(index + 1).padStart(2)}. ${hit.timestamp.slice(0, 10)} ${hit.role.padEnd(10)}`;
  return `${facts} ${from ? "…" : ""}${hit.snippet.slice(from)}`;
}

/** `/stow search`: lists the project's best hits, and puts the chosen one into the editor. */
export async function browse(
  runtime: Runtime,
  ctx: ExtensionCommandContext,
  query: string,
): Promise<string | undefined> {
  const scope = "project";
  const options = { query, scope, includeToolResults: true, includeBashOutput: true, limit: LISTED } as const;
  const { hits, totalMatches, reply = "" } = await searchSessions(runtime, ctx, options);
  const { printable } = runtime.addon;
  if (!hits.length) return "No matches in this project's sessions.";
  if (!ctx.hasUI) return printable(reply);

  const width = (process.stdout.columns ?? 120) - 6;
  const labels = hits.map((hit, index) => printable(truncateToWidth(printable(label(hit, index)), width, "…")));
  const choice = await ctx.ui.select(
    `${hits.length} of ${totalMatches} matches. Enter puts one into the editor.`,
    labels,
  );
  const hit = hits[labels.indexOf(choice ?? "")];
  if (!hit) return;
  const entryId = hit.handle ?? `${hit.entryId}@${hit.sessionId}`;
  const { text, nextOffset } = await fetchEntry(runtime, ctx, { entryId, scope, maxChars: MAX_CHARS });
  ctx.ui.pasteToEditor(printable(text));
  return nextOffset === undefined ? undefined : `Only its start fits. pi-stow get ${entryId} prints all of it.`;
}
