// Stands between pi and llama-server. The server accepts or refuses each request and counts it; the script replies.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { contentText, register } from "../../scripts/scripted-pi/model.ts";

export const NOTE = { learnt: "The ledger's clock drifts.", now: "The other files are still to be read." };
export const THOUGHT = "I am thinking about step";

const asksForNote = ({ messages }) => contentText(messages.at(-1).content).includes("[Checkpoint next");

/**
 * A model for `Script.server`. It reasons before each step, and writes a note when it is asked to.
 * Each request is added to `exchanges`, with the server's error or else its counts.
 */
export const modelBehind = (llama, id, exchanges) => ({
  id,
  async start(agentDir, { steps, modelFields }) {
    const remaining = [...steps];
    const errors = [];

    function replyTo(request, isAsking) {
      if (!request.tools?.length) return { content: "A summary." };
      const reply = isAsking ? { tool: "history_note", args: NOTE } : remaining.shift();
      const reasoning_content = `${THOUGHT} ${exchanges.length}.`;
      if (reply.text) return { reasoning_content, content: reply.text };
      // Mistral's templates take only ids of nine characters.
      const callId = `call${10_000 + exchanges.length}`;
      const call = { name: reply.tool, arguments: JSON.stringify(reply.args) };
      return { reasoning_content, tool_calls: [{ index: 0, id: callId, type: "function", function: call }] };
    }

    async function answer(request, response) {
      const { status, body } = await llama.complete(request);
      if (status !== 200) {
        exchanges.push({ error: body.error });
        response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
        return;
      }
      const exchange = {
        isAsking: asksForNote(request),
        prompt: await llama.render(request),
        tokens: body.usage.prompt_tokens,
        cached: body.timings.cache_n,
      };
      exchanges.push(exchange);
      const delta = replyTo(request, exchange.isAsking);
      const choice = { index: 0, delta, finish_reason: delta.tool_calls ? "tool_calls" : "stop" };
      response.writeHead(200, { "content-type": "text/event-stream" });
      response.end(`data: ${JSON.stringify({ choices: [choice], usage: body.usage })}\n\ndata: [DONE]\n\n`);
    }

    const server = createServer(async (incoming, response) => {
      try {
        await answer(await json(incoming), response);
      } catch (error) {
        errors.push(error);
        response.writeHead(400).end("the script failed");
      }
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    await register(agentDir, server, "openai-completions", { id, reasoning: true, maxTokens: 8192, ...modelFields });
    return { remaining, errors, close: () => server.close().closeAllConnections() };
  },
});
