import { stripVTControlCharacters } from "node:util";

/** Control codes other than tabs and line feeds, and the marks that make a terminal reorder a line. */
const OBEYED = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** A path or message as plain text for a terminal. It does without the addon, whose failure to load may be the message. */
export const harmless = (text: string): string => stripVTControlCharacters(text).replace(OBEYED, "");
