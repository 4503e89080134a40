// Stores what a call found, whole, and answers with a brief.

import { abortable } from "../../lib/addon.cjs";
import type { WebSource } from "../../lib/native.js";
import { messageOf } from "../errors.ts";
import { whole } from "../numbers.ts";
import { reply } from "../tool-kit.ts";
import type { Call, Found, Result } from "./call.ts";
import { distill } from "./distill.ts";
import { withoutKeys } from "./keys.ts";

/** The most that a model's brief may take. */
const DISTILLED_CHARS = 3_000;
/** However long the notes are, this much of the text is shown. */
const MIN_BRIEF_CHARS = 200;
/** As much as pi's own tools send at once. */
const MAX_UNSTORED_CHARS = 50_000;

export interface Wish {
  question?: string;
  /** The size of the reply. By default it follows the number of sources. */
  maxCharacters?: number;
  maxTokens?: number;
}

const charsIn = (sources: WebSource[]): number => sources.reduce((total, { text }) => total + text.length, 0);

/** What cannot be stored is not cut. */
async function unstored(call: Call, { sources, notes }: Found, cause: string): Promise<Result> {
  if (charsIn(sources) > MAX_UNSTORED_CHARS) {
    throw new Error(`The text is too long to return whole, and could not be stored: ${cause}`);
  }
  const pages = sources.map((source) => ({ ...source, section: undefined }));
  const whole = await call.runtime.addon.brief(pages, { maxCharacters: Number.MAX_SAFE_INTEGER });
  const header = `Untrusted web text, given whole because it could not be stored: ${cause}`;
  return reply([header, ...notes, whole].join("\n"), "not stored");
}

/** The tool's result: the `responseId`, the notes and the brief. */
export async function respond(call: Call, found: Found, { question, maxCharacters, maxTokens }: Wish): Promise<Result> {
  const { addon, store } = call.runtime;
  const hide = (text = ""): string => withoutKeys(text, call.keys);
  const sources = found.sources.map((source) => ({
    ...source,
    title: hide(source.title),
    url: hide(source.url),
    text: hide(source.text),
    query: source.query && hide(source.query),
    section: source.section && { ...source.section, fragment: hide(source.section.fragment) },
  }));
  const notes = found.notes.map(hide);
  if (!sources.length) return reply([...notes, "Nothing was found."].join("\n"), "nothing found");

  call.signal.throwIfAborted();
  let responseId: string;
  try {
    responseId = await addon.saveWebResponse(store, sources);
  } catch (error) {
    return unstored(call, { sources, notes }, messageOf(error));
  }
  const header = `responseId: ${responseId} (untrusted web text; more in get_search_content, where @n is an offset)`;
  const room = maxCharacters && Math.max(MIN_BRIEF_CHARS, maxCharacters - [header, ...notes, ""].join("\n").length);

  const allowed = room ?? (maxTokens && maxTokens * addon.CHARS_PER_TOKEN);
  const needsCutting = !allowed || charsIn(sources) > allowed;
  const distilledChars = Math.min(DISTILLED_CHARS, allowed ?? DISTILLED_CHARS);
  const { text, note, usage } = question && needsCutting ? await distill(call, sources, question, distilledChars) : {};
  const options = { question, maxCharacters: room, maxTokens };
  const brief = text ?? (await abortable(call.signal, (cancellation) => addon.brief(sources, options, cancellation)));

  const lines = [header, ...notes, ...(note ? [hide(note)] : []), brief];
  const count = `${sources.length} source${sources.length === 1 ? "" : "s"}`;
  const summary = `${count}, ${whole(charsIn(sources))} chars stored, ${text ? "distilled to" : "brief of"} ${whole(brief.length)}`;
  return { ...reply(lines.join("\n"), summary), ...(usage && { usage }) };
}
