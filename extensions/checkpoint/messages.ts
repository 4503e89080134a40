// Joining messages. To a provider every message of ours would be a turn of the user's, and much depends on those.
import type { ImageContent, TextContent } from "@earendil-works/pi-ai";
import { type ContextEvent, convertToLlm } from "@earendil-works/pi-coding-agent";

export type Message = ContextEvent["messages"][number];
export type Block = TextContent | ImageContent;

/** pi does not send a failed or aborted reply again. */
export const isAnswer = (message: Message): boolean =>
  message.role === "assistant" && message.stopReason !== "error" && message.stopReason !== "aborted";

/** The role that the provider is given. Undefined for a message that is no turn. */
export function roleOf(message: Message): "user" | "toolResult" | "assistant" | undefined {
  if (message.role === "assistant") return isAnswer(message) ? "assistant" : undefined;
  const role = convertToLlm([message])[0]?.role;
  return role === "system" ? undefined : role;
}

/** What the provider is given of a result, or of a message in the user's role. */
export function blocksOf(message: Message): Block[] {
  const content = convertToLlm([message])[0]?.content ?? [];
  return typeof content === "string" ? [{ type: "text", text: content }] : (content as Block[]);
}

/** A copy that says `content` in its place. */
export const saying = (message: Message, content: Block[]): Message =>
  message.role === "toolResult" || message.role === "custom"
    ? { ...message, content }
    : { role: "user", content, timestamp: message.timestamp };

export const extended = (message: Message, more: Block[]): Message => saying(message, [...blocksOf(message), ...more]);
