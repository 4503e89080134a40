// A model on loopback that plays a script. The demo, the tests and the benchmarks share it.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdir, writeFile } from "node:fs/promises";
import { createServer, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";

export interface Call {
  tool: string;
  args?: object;
  id?: string;
  /** Text before the call. */
  say?: string;
}
/** One call, parallel calls, or a final answer. */
export type Reply = Call | Call[] | { text: string };
/** A function chooses its reply from the tool results so far. */
export type Step = Reply | ((results: string[]) => Reply | Promise<Reply>);

export interface Message {
  role: string;
  content: string | { text?: string }[] | null;
  tool_call_id?: string;
}
export interface Request {
  messages: Message[];
  tools?: { function: { name: string } }[];
}

/** Another kind of model than the plain one here. */
export interface ModelServer {
  id: string;
  start(agentDir: string, script: Script): Promise<ScriptedModel>;
}

export interface Script {
  server?: ModelServer;
  steps?: Step[];
  /** Answers requests that offer no tools (pi's compaction, the distiller). Throwing gives HTTP 400. */
  sideReply?: (request: Request) => string | Promise<string>;
  usageOf?: (request: Request) => object;
  /** Overrides the model's entry in models.json. */
  modelFields?: object;
  /** The error with which to refuse a request, if any. */
  refusalOf?: (request: Request) => { status: number; body: string } | undefined;
  /** False for very long runs, which keep only the latest request. */
  keepRequests?: boolean;
}

export interface ScriptedModel {
  requests: Request[];
  /** Tool results in call order, as the model first saw them. */
  results: string[];
  /** What steps threw. */
  errors: unknown[];
  remaining: Step[];
  close(): void;
}

export const contentText = (content: Message["content"]): string =>
  typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("");

function stream(response: ServerResponse, delta: object, usage: object): void {
  const event = (fields: object): string =>
    `data: ${JSON.stringify({ id: "mock", object: "chat.completion.chunk", model: "mock", ...fields })}\n\n`;
  const finish = "tool_calls" in delta ? "tool_calls" : "stop";
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.write(event({ choices: [{ index: 0, delta: { role: "assistant", ...delta } }] }));
  response.write(event({ choices: [{ index: 0, delta: {}, finish_reason: finish }], usage }));
  response.end("data: [DONE]\n\n");
}

/** Starts the model and registers it in `agentDir` as mock/mock. */
export async function startModel(agentDir: string, script: Script): Promise<ScriptedModel> {
  if (script.server) return script.server.start(agentDir, script);
  const { sideReply = () => "side reply", keepRequests = true } = script;
  const { usageOf = () => ({ prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 }) } = script;
  const callOrder = new Map<string | undefined, number>();
  const model: ScriptedModel = {
    requests: [],
    results: [],
    errors: [],
    remaining: [...(script.steps ?? [])],
    close: () => server.close().closeAllConnections(),
  };

  async function nextStep(request: Request): Promise<object> {
    for (const message of request.messages) {
      const index = callOrder.get(message.tool_call_id);
      if (index !== undefined) model.results[index] ??= contentText(message.content);
    }
    const step = model.remaining.shift() ?? { text: "done" };
    const reply = typeof step === "function" ? await step([...model.results]) : step;
    if ("text" in reply) return { content: reply.text };
    const calls = [reply].flat();
    const toolCalls = calls.map(({ tool, args = {}, id = `call_${randomUUID().slice(0, 8)}` }, index) => {
      callOrder.set(id, callOrder.size);
      return { index, id, type: "function", function: { name: tool, arguments: JSON.stringify(args) } };
    });
    return { content: calls[0]?.say, tool_calls: toolCalls };
  }

  const server = createServer(async (incoming, response) => {
    let offersTools = false;
    try {
      const request = (await json(incoming)) as Request;
      const refusal = script.refusalOf?.(request);
      if (refusal) {
        response.writeHead(refusal.status).end(refusal.body);
        return;
      }
      if (!keepRequests) model.requests.length = 0;
      model.requests.push(request);
      offersTools = Boolean(request.tools?.length);
      stream(response, offersTools ? await nextStep(request) : { content: await sideReply(request) }, usageOf(request));
    } catch (error) {
      if (offersTools) model.errors.push(error);
      response.writeHead(400).end("the script failed"); // pi does not retry a 400
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  await register(agentDir, server, "openai-completions", {
    id: "mock",
    contextWindow: 1_000_000,
    maxTokens: 8192,
    ...script.modelFields,
  });
  return model;
}

/** Makes `entry` the one model of the provider `mock`. */
export async function register(agentDir: string, server: Server, api: string, entry: object): Promise<void> {
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const mock = {
    baseUrl: api.startsWith("openai") ? `${origin}/v1` : origin,
    api,
    apiKey: "mock-key",
    models: [entry],
  };
  await mkdir(agentDir, { recursive: true });
  await writeFile(join(agentDir, "models.json"), JSON.stringify({ providers: { mock } }));
}
