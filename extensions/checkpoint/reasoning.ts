// Keeps out of a request the thinking that a change to the context has made invalid, since Claude refuses it.
// The session is not edited: the same blocks are left out of every request, so the cache holds.
import type { AssistantMessage } from "@earendil-works/pi-ai";
import type { ContextEvent, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { withTranscript } from "../follower.ts";
import { modelOf } from "../model.ts";
import type { Runtime } from "../runtime.ts";

/** OpenAI's Responses API refuses the id of a call or a text without the reasoning that came before it. */
function dropItemIds(reply: AssistantMessage, callIds: Map<string, string>): void {
  for (const block of reply.content) {
    if (block.type === "text") delete block.textSignature;
    if (block.type !== "toolCall") continue;
    const [callId = block.id] = block.id.split("|");
    callIds.set(block.id, callId);
    block.id = callId;
  }
}

/** Changes the messages in place: given a new list, pi would fold its system messages and lose the cache. */
export async function dropStaleReasoning(runtime: Runtime, ctx: ExtensionContext, event: ContextEvent): Promise<void> {
  const model = modelOf(runtime, ctx);
  const replyIds = await withTranscript(runtime, ctx, (transcript) => transcript.staleReasoning(model));
  const stale = new Set<string | undefined>();
  for (const entry of replyIds.map((id) => ctx.sessionManager.getEntry(id))) {
    const blocks = entry?.type === "message" && entry.message.role === "assistant" ? entry.message.content : [];
    for (const block of blocks) if (block.type === "thinking") stale.add(block.thinkingSignature);
  }
  const callIds = new Map<string, string>();
  for (const message of stale.size ? event.messages : []) {
    if (message.role === "toolResult") message.toolCallId = callIds.get(message.toolCallId) ?? message.toolCallId;
    if (message.role !== "assistant") continue;
    const kept = message.content.filter((block) => block.type !== "thinking" || !stale.has(block.thinkingSignature));
    const hasLostReasoning = kept.length < message.content.length;
    message.content = kept;
    if (hasLostReasoning && message.api.endsWith("responses")) dropItemIds(message, callIds);
  }
}
