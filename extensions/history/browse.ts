import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { truncateToWidth } from "@earendil-works/pi-tui";
import type { Hit, Role } from "../../lib/native.js";
import type { Runtime } from "../runtime.ts";
import { sourcesOf } from "./sources.ts";
import { MAX_CHARS } from "./tools.ts";

const LISTED = 15;
const MOST_PREVIEW_LINES = 14;
const FEWEST_PREVIEW_LINES = 4;
/** What the heading, the choices, the borders and pi's footer take. pi would cut the choices off. */
const RESERVED_ROWS = 17;
const PASTE = "Put it into the editor";
const BACK = "Back to the list";
/** A row shows at most this much of what leads up to the match. */
const LEAD_CHARS = 16;
/** Short, so that most of a row is left for the match. */
const SPEAKERS: Partial<Record<Role, string>> = {
  user: "you",
  assistant: "agent",
  toolResult: "tool",
  bashExecution: "shell",
};

/** Session ids start with a time, so their ends tell them apart. */
const sessionOf = (hit: Hit, ctx: ExtensionCommandContext): string =>
  hit.sessionId === ctx.sessionManager.getSessionId() ? "this session" : `${hit.agent} ${hit.sessionId.slice(-8)}`;

const timeOf = (hit: Hit): string => hit.timestamp.slice(0, 16).replace("T", " ");

const speakerOf = ({ role }: Hit): string => SPEAKERS[role] ?? role;

/** The snippet from shortly before the place where `room` characters hold most of the matched words. */
function fromMatch({ snippet, highlights }: Hit, room: number): string {
  const counts = highlights.map(([first]) => {
    const inSight = highlights.filter(([start, end]) => start >= first && end <= first + room - LEAD_CHARS);
    // A phrase is one highlight.
    const words = inSight.flatMap((range) => snippet.slice(...range).split(/[\s\p{P}]+/u));
    return new Set(words).size;
  });
  const [match = 0] = highlights[counts.indexOf(Math.max(...counts))] ?? [];
  if (match <= LEAD_CHARS) return snippet;
  const space = snippet.indexOf(" ", match - LEAD_CHARS);
  return `…${snippet.slice(space >= 0 && space < match ? space + 1 : match)}`;
}

/** The time and the session are left to the preview. The number keeps apart rows that read alike. */
function label(hit: Hit, index: number, width: number): string {
  const facts = `${String(index + 1).padStart(2)} ${hit.timestamp.slice(0, 10)} ${speakerOf(hit).padEnd(5)} `;
  return facts + fromMatch(hit, width - facts.length);
}

const matchedWords = (hit: Hit): string[] => hit.highlights.map((range) => hit.snippet.slice(...range));

/** The screen lines around the one that holds most of the match. */
function preview(text: string, hit: Hit, width: number): string[] {
  const rows = text.replaceAll("\t", "  ").match(new RegExp(`.{1,${width}}(?: |$)|.{${width}}`, "gmu")) ?? [];
  const words = matchedWords(hit);
  const counts = rows.map((row) => words.filter((word) => row.includes(word)).length);
  const room = (process.stdout.rows ?? Number.POSITIVE_INFINITY) - RESERVED_ROWS;
  const height = Math.max(FEWEST_PREVIEW_LINES, Math.min(MOST_PREVIEW_LINES, room));
  const first = Math.max(0, Math.min(counts.indexOf(Math.max(...counts)) - 3, rows.length - height));
  const last = first + height;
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
  const labels = hits.map((hit, index) => fitted(label(hit, index, width)));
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
    const heading = `${hit.role} ${timeOf(hit)}, ${sessionOf(hit, ctx)}${place}, ${hit.entryId}`;
    const shown = [heading, "", ...preview(text, hit, width - 1)].map(fitted).join("\n");
    if ((await ctx.ui.select(shown, [PASTE, BACK])) !== PASTE) continue;
    ctx.ui.pasteToEditor(text);
    return start.nextOffset === undefined ? undefined : `Only a part fits. pi-stow get ${entryId} prints all of it.`;
  }
}
