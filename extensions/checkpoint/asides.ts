// What pi-stow itself says to the agent. An aside is an entry that names a message, and is joined to that message in
// every request until the next compaction. So the cache holds, and neither the session's message nor the screen has it.
import { type SessionEntry, sessionEntryToContextMessages } from "@earendil-works/pi-coding-agent";
import { extended, isAnswer, type Message, roleOf } from "./messages.ts";

export const ASIDE_ENTRY = "pi-stow.aside";

/** Tells a message in a request, where it has no id. */
interface Anchor {
  role: string;
  timestamp: number;
  toolCallId?: string;
}

export interface Aside {
  version: 1;
  kind: "noteRequest" | "pins";
  text: string;
  after: Anchor;
}

function anchorOf(message: Message): Anchor {
  const { role, timestamp } = message;
  // What follows the bar goes when the call's reasoning does.
  return { role, timestamp, toolCallId: message.role === "toolResult" ? message.toolCallId.split("|")[0] : undefined };
}

function indexOf(messages: Message[], wanted: Anchor): number {
  return messages.findLastIndex(
    (message) =>
      message.timestamp === wanted.timestamp &&
      message.role === wanted.role &&
      anchorOf(message).toolCallId === wanted.toolCallId,
  );
}

/** One of the session's messages as it is in a request, if it is there. */
export const sentFormOf = (message: Message, messages: Message[]): Message | undefined =>
  messages[indexOf(messages, anchorOf(message))];

/** The entries after the model's latest reply. */
export const unansweredIn = (branch: SessionEntry[]): SessionEntry[] =>
  branch.slice(branch.findLastIndex((entry) => entry.type === "message" && isAnswer(entry.message)) + 1);

/**
 * The latest message that the model has not answered, of the `preferred` role if there is one. It has to be one of the
 * session's, since what another extension adds to a request may be gone from the next.
 */
export function carrierOf(
  branch: SessionEntry[],
  messages: Message[],
  preferred: "user" | "toolResult",
): Anchor | undefined {
  const unanswered = unansweredIn(branch).flatMap(sessionEntryToContextMessages);
  const sent = unanswered.filter((message) => roleOf(message) && sentFormOf(message, messages));
  const carrier = sent.findLast((message) => message.role === preferred) ?? sent.at(-1);
  return carrier && anchorOf(carrier);
}

/** `entries` are those since the latest compaction. */
export function withAsides(messages: Message[], entries: SessionEntry[]): Message[] {
  const joined = [...messages];
  for (const entry of entries) {
    const aside = entry.type === "custom" && entry.customType === ASIDE_ENTRY ? (entry.data as Partial<Aside>) : {};
    const index = aside?.version === 1 && aside.after ? indexOf(messages, aside.after) : -1;
    const carrier = joined[index];
    if (carrier) joined[index] = extended(carrier, [{ type: "text", text: `\n${aside.text}` }]);
  }
  return joined;
}
