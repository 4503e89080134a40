// A scripted Claude Opus 5.5 on loopback, which bills as Anthropic does and refuses thinking that is no longer valid.
// It also stands in for two other models, whose caches keep any unchanged start and which bind nothing.
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import {
  type Body,
  type InputTokens,
  type Prompt,
  readPrompt,
  signatureOf,
  tokensOf,
  useCache,
  usePrefixCache,
} from "./claude-rules.ts";
import { type Call, type ModelServer, register, type Script, type ScriptedModel } from "./model.ts";

const PRICES = { input: 4, output: 20, cacheRead: 0.2, cacheWrite: 5 };
const THINKING_TOKENS = 50;
const REFUSAL = "Invalid `signature` in `thinking` block. The block is bound to a different conversation.";

const COMMON = {
  reasoning: true,
  input: ["text", "image"],
  cost: PRICES,
  contextWindow: 1_000_000,
  maxTokens: 128_000,
};
const COMPAT = { forceAdaptiveThinking: true, supportsTemperature: false };
/** pi's entries. Only the direct one makes pi ask for invalid thinking to be dropped. */
export const ENDPOINTS = {
  direct: {
    ...COMMON,
    id: "claude-opus-5-5",
    promptCache: { short: 300, long: 3_600 },
    compat: { ...COMPAT, supportsMidConvoEffort: true, supportsMidConvoSystemMessages: true },
  },
  gateway: { ...COMMON, id: "anthropic/claude-opus-5.5", compat: { ...COMPAT, allowEmptySignature: true } },
  kimi: {
    ...COMMON,
    id: "kimi-k2.7-code",
    cost: { input: 0.95, output: 4, cacheRead: 0.19, cacheWrite: 0 },
    contextWindow: 262_144,
    maxTokens: 32_000,
  },
  deepseek: { ...COMMON, id: "deepseek-v4-pro", cost: { input: 1.32, output: 3.96, cacheRead: 0.044, cacheWrite: 0 } },
};
export type Endpoint = keyof typeof ENDPOINTS;

export interface ClaudeReply {
  text?: string;
  calls?: Call[];
  thinkingTokens?: number;
  /** The cache has expired before this request. */
  isCold?: boolean;
}

export interface ClaudeOptions {
  /** Replaces the script's steps. `id` is that of the thought in this reply. */
  next?: (prompt: Prompt, id: string) => ClaudeReply;
  /** Replaces the model's id, as a proxy may. */
  id?: string;
}

/** It keeps its cache and its figures from one run of pi to the next. */
export interface Claude extends ModelServer {
  /** The requests that offered tools and were answered. Empty if `next` was given. */
  prompts: Prompt[];
  refusals: number;
  dollars: Record<keyof typeof PRICES, number>;
}

type Streamed = [start: object, ...deltas: object[]];

function blocksOf({ text, calls = [] }: ClaudeReply, request: string, signature?: string): Streamed[] {
  const blocks: Streamed[] = [];
  if (signature) {
    const deltas = [
      { type: "thinking_delta", thinking: "Thinking." },
      { type: "signature_delta", signature },
    ];
    blocks.push([{ type: "thinking", thinking: "" }, ...deltas]);
  }
  if (text)
    blocks.push([
      { type: "text", text: "" },
      { type: "text_delta", text },
    ]);
  for (const [index, { tool, args = {}, id = `call_${request}_${index}` }] of calls.entries()) {
    blocks.push([
      { type: "tool_use", id, name: tool, input: {} },
      { type: "input_json_delta", partial_json: JSON.stringify(args) },
    ]);
  }
  return blocks;
}

function stream(response: ServerResponse, message: object, blocks: Streamed[], usage: object, stop: string): void {
  const send = (type: string, fields = {}): boolean =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  response.writeHead(200, { "content-type": "text/event-stream" });
  send("message_start", { message: { id: "reply", usage, ...message } });
  for (const [index, [start, ...deltas]] of blocks.entries()) {
    send("content_block_start", { index, content_block: start });
    for (const delta of deltas) send("content_block_delta", { index, delta });
    send("content_block_stop", { index });
  }
  send("message_delta", { delta: { stop_reason: stop }, usage });
  send("message_stop");
  response.end();
}

function refuse(response: ServerResponse, message: string): void {
  response.writeHead(400, { "content-type": "application/json" });
  response.end(JSON.stringify({ type: "error", error: { type: "invalid_request_error", message } }));
}

async function scripted(model: ScriptedModel): Promise<ClaudeReply> {
  const step = model.remaining.shift() ?? { text: "done" };
  const reply = typeof step === "function" ? await step([]) : step;
  const calls = "text" in reply ? [] : [reply].flat();
  return { text: "text" in reply ? reply.text : calls[0]?.say, calls, thinkingTokens: THINKING_TOKENS };
}

export function claude(endpoint: Endpoint, { next, id = ENDPOINTS[endpoint].id }: ClaudeOptions = {}): Claude {
  const cache = new Set<string>();
  const isClaude = ENDPOINTS[endpoint].id.includes("claude");
  let requests = 0;

  function bill(tokens: InputTokens & { output: number }): object {
    for (const kind of Object.keys(PRICES) as (keyof typeof PRICES)[])
      self.dollars[kind] += (tokens[kind] * ENDPOINTS[endpoint].cost[kind]) / 1e6;
    return {
      input_tokens: tokens.input,
      cache_read_input_tokens: tokens.cacheRead,
      cache_creation_input_tokens: tokens.cacheWrite,
      output_tokens: tokens.output,
    };
  }

  async function answer(body: Body, response: ServerResponse, model: ScriptedModel, script: Script): Promise<void> {
    const prompt = readPrompt(body, isClaude);
    if (prompt.invalidThoughts && body.thinking?.block_binding?.prefix_mismatch_behavior !== "drop_block") {
      self.refusals++;
      return refuse(response, REFUSAL);
    }
    const request = String(++requests);
    if (body.tools?.length && !next) self.prompts.push(prompt);
    const reply: ClaudeReply = body.tools?.length
      ? (next?.(prompt, request) ?? (await scripted(model)))
      : { text: (await script.sideReply?.({ messages: [{ role: "user", content: prompt.text }] })) ?? "side reply" };
    if (reply.isCold) cache.clear();
    const { text = "", calls = [], thinkingTokens = 0 } = reply;
    const input = isClaude ? useCache(cache, prompt) : usePrefixCache(cache, prompt);
    const usage = bill({ ...input, output: thinkingTokens + tokensOf(text + JSON.stringify(calls)) });
    const dropped = prompt.invalidThoughts ? [{ type: "thinking_dropped", reason: "prefix_binding_mismatch" }] : [];
    const blocks = blocksOf(reply, request, thinkingTokens ? signatureOf(request, prompt, thinkingTokens) : undefined);
    stream(
      response,
      { model: body.model, input_transformations: dropped },
      blocks,
      usage,
      calls.length ? "tool_use" : "end_turn",
    );
  }

  const self: Claude = {
    id,
    prompts: [],
    refusals: 0,
    dollars: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
    async start(agentDir, script) {
      const close = (): void => server.close().closeAllConnections();
      const model: ScriptedModel = {
        requests: [],
        results: [],
        errors: [],
        remaining: [...(script.steps ?? [])],
        close,
      };
      const server = createServer(async (incoming, response) => {
        try {
          await answer((await json(incoming)) as Body, response, model, script);
        } catch (error) {
          model.errors.push(error);
          refuse(response, "the script failed");
        }
      });
      await once(server.listen(0, "127.0.0.1"), "listening");
      await register(agentDir, server, "anthropic-messages", { ...ENDPOINTS[endpoint], id, ...script.modelFields });
      return model;
    },
  };
  return self;
}
