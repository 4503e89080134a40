// Another extension can hide part of a message in each request, and leave the session as it is. A checkpoint is
// written from the session, so it has to be told.
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { textOf } from "../tool-kit.ts";
import { sentFormOf, unansweredIn } from "./asides.ts";
import { blocksOf, type Message } from "./messages.ts";

export const MASKED_ENTRY = "pi-stow.masked";

export interface Masked {
  version: 1;
  /** The id of the message's entry. */
  target: string;
  /** What the model was given of it. */
  text: string;
}

/** Those of the new messages that `messages`, as other extensions left them, do not hold whole. */
export function maskedIn(branch: SessionEntry[], messages: Message[]): Masked[] {
  return unansweredIn(branch).flatMap((entry) => {
    const sent = entry.type === "message" && entry.message.role !== "assistant" && sentFormOf(entry.message, messages);
    const text = sent ? textOf(blocksOf(sent)) : "";
    return sent && !text.includes(textOf(blocksOf(entry.message))) ? [{ version: 1, target: entry.id, text }] : [];
  });
}
