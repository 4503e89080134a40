import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { truncateToWidth } from "@earendil-works/pi-tui";
import type { Hit } from "../../lib/native.js";
import type { Runtime } from "../runtime.ts";
import { sourcesOf } from "./sources.ts";
import { MAX_CHARS } from "./tools.ts";

/** pi's list does not scroll, so this many have to fit on a screen. */
const LISTED = 15;
const PREVIEW_LINES = 14;
const PASTE = "Put it into the editor";
const BACK = "Back to the list";

/** Session ids start with a time, so their ends tell them apart. */
const sessionOf = (hit: Hit, ctx: ExtensionCommandContext): string =>
  hit.sessionId === ctx.sessionManager.getSessionId() ? "this session" : `${hit.agent} ${hit.sessionId.slice(-8)}`;

const timeOf = (hit: Hit): string => hit.timestamp.slice(0, 16).replace("T", " ");

function label(hit: Hit, index: number, ctx: ExtensionCommandContext): string {
  const firstMatch = hit.highlights[0]?.[0] ?? 0;
  const from = firstMatch > 30 ? hit.snippet.lastIndexOf(" ", firstMatch - 15) + 1 : 0;
  const facts = `${String(index + 1).padStart(2)}. ${timeOf(hit)} ${sessionOf(hit, ctx).padEnd(12)} ${hit.role.padEnd(10)}`;
  return `${facts} ${from ? "…" : ""}${hit.snippet.slice(from)}`;
}

const matchedWords = (hit: Hit): string[] => hit.highlights.map((range) => hit.snippet.slice(...range));

/** The screen lines around the one that holds most of the match. */
function preview(text: string, hit: Hit, width: number): string[] {
  const rows = text.replaceAll("\t", "  ").match(new RegExp(`.{1,${width}}(?: |$)|.{${width}}`, "gmu")) ?? [];
  const words = matchedWords(hit);
  const counts = rows.map((row) => words.filter((word) => row.includes(word)).length);
  const first = Math.max(0, Math.min(counts.indexOf(Math.max(...counts)) - 3, rows.length - PREVIEW_LINES));
  const last = first + PREVIEW_LINES;
  return [...(first ? ["…"] : []), ...rows.slice(first, last), ...(last < rows.length ? ["…"] : [])];
}

/** `/stow search`: lists the project's best hits, previews the chosen one, and puts it into the editor. */
export async function browse(
  runtime: Runtime,
  ctx: ExtensionCommandContext,
  query: string,
): Promise<string | undefined> {
  const { printable, searchHistory, getHistory } = runtime.addon;
  const sources = { ...sourcesOf(runtime, ctx, true), scope: "project" } as const;
  const options = { query, includeToolResults: true, includeBashOutput: true, limit: LISTED, withReply: !ctx.hasUI };
  const { hits, totalMatches, reply = "" } = await searchHistory({ ...options, ...sources });
  if (!hits.length) return "No matches in this project's sessions.";
  if (!ctx.hasUI) return printable(reply);

  const width = Math.max((process.stdout.columns ?? 120) - 6, 20);
  const fitted = (line: string): string => printable(truncateToWidth(printable(line), width, "…"));
  const labels = hits.map((hit, index) => fitted(label(hit, index, ctx)));
  for (;;) {
    const choice = await ctx.ui.select(`${hits.length} of ${totalMatches} matches. Enter shows one.`, labels);
    const hit = hits[labels.indexOf(choice ?? "")];
    if (!hit) return;
    const entryId = hit.handle ?? `${hit.entryId}@${hit.sessionId}`;
    const wanted = { ...sources, entryId, maxChars: MAX_CHARS };
    const start = await getHistory(wanted);
    const [textSearch] = matchedWords(hit).sort((left, right) => right.length - left.length);
    const isFurtherOn = start.nextOffset !== undefined && textSearch && !start.text.includes(textSearch);
    const page = isFurtherOn ? await getHistory({ ...wanted, textSearch }).catch(() => start) : start;
    const text = printable(page.text);
    const place = hit.worktree ? ` in ${hit.worktree}` : "";
    const heading = `${hit.entryId} ${hit.role} ${timeOf(hit)}, ${sessionOf(hit, ctx)}${place}`;
    const shown = [heading, "", ...preview(text, hit, width - 1)].map(fitted).join("\n");
    if ((await ctx.ui.select(shown, [PASTE, BACK])) !== PASTE) continue;
    ctx.ui.pasteToEditor(text);
    return start.nextOffset === undefined ? undefined : `Only a part fits. pi-stow get ${entryId} prints all of it.`;
  }
}
