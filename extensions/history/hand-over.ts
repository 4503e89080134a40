// What a session that `/stow continue` started holds: the hand-over, and the files that its ids point into.
import { existsSync } from "node:fs";
import type { ExtensionContext, MessageRenderer } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import { loadAddon } from "../../lib/addon.cjs";
import { textOf } from "../tool-kit.ts";

/** The message that the model reads. */
export const HAND_OVER_MESSAGE = "pi-stow.hand-over";
/** The entry that holds a `Continued`. */
export const CONTINUED_ENTRY = "pi-stow.continued";

export interface Continued {
  /** Version 2 also has the fields of the hand-over's `legacy`: the earlier prompts, notes and pinned rules. */
  version: 2;
  /** The file of the chosen session, and of those that it was continued from. */
  paths: string[];
}

/** The model may read these sessions whatever `history.otherAgents` says, since the user chose them. */
export function continuedFrom({ sessionManager }: ExtensionContext): string[] {
  const paths = sessionManager.getEntries().flatMap((entry) => {
    const isOurs = entry.type === "custom" && entry.customType === CONTINUED_ENTRY;
    return (isOurs && (entry.data as Partial<Continued> | undefined)?.paths) || [];
  });
  return paths.filter((path) => existsSync(path));
}

/** Shows whose session it was, and the whole text once the user expands it. */
export const renderHandOver: MessageRenderer = ({ content }, { expanded }, theme) => {
  const text = loadAddon().printable(typeof content === "string" ? content : textOf(content));
  const [opening = ""] = text.split("\n", 1);
  return new Text(theme.fg("muted", expanded ? text : opening), 1, 0);
};
