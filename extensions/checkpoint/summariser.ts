// pi gives its summariser the edited context, in which a result that an earlier release retired is only a stub.
import type { ExtensionContext, SessionBeforeCompactEvent } from "@earendil-works/pi-coding-agent";
import type { Runtime } from "../runtime.ts";
import { textOf } from "../tool-kit.ts";

/** pi shows its summariser this much of a result. */
const SHOWN_CHARS = 2_000;

/** Puts the results back, the newest first, as far as the window has room for them. */
export function showResultsToSummariser(
  { addon }: Runtime,
  ctx: ExtensionContext,
  { preparation }: SessionBeforeCompactEvent,
): void {
  const { tokensBefore, settings, turnPrefixMessages, messagesToSummarize } = preparation;
  // No token is shorter than a character, but two to a token is safe for what tools print.
  let room = 2 * ((ctx.model?.contextWindow || Number.POSITIVE_INFINITY) - settings.reserveTokens - tokensBefore);
  for (const messages of [turnPrefixMessages, messagesToSummarize]) {
    for (const [index, message] of [...messages.entries()].reverse()) {
      if (message.role !== "toolResult") continue;
      const text = textOf(message.content);
      room += Math.max(0, text.length - SHOWN_CHARS) / 2;
      const entry = ctx.sessionManager.getEntry(addon.stubTarget(text) ?? "");
      const original = entry?.type === "message" && entry.message.role === "toolResult" ? entry.message : undefined;
      const chars = Math.min(textOf(original?.content ?? []).length, SHOWN_CHARS);
      if (original?.toolCallId !== message.toolCallId || chars > room) continue;
      room -= chars;
      messages[index] = original;
    }
  }
}
