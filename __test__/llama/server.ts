// A real llama-server with a real chat template, on a hollow model.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { modelFile, serverProgram, templateFile } from "../../scripts/llama/files.ts";

export const WINDOW = 32_768;

// The reply is thrown away, but the server fails on one that it cannot parse. Every template here allows "<".
const SHORTEST_REPLY = { stream: false, max_completion_tokens: 1, temperature: 0, logit_bias: [["<", 100]] };

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

export async function startLlama({ template, vocabulary }) {
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const args = [
    ["--model", modelFile(vocabulary)],
    ["--jinja", "--chat-template-file", templateFile(template)],
    ["--host", "127.0.0.1", "--port", port],
    ["--ctx-size", WINDOW],
    // With one slot and no saved prompts, the cache holds the previous request and nothing else.
    ["--parallel", 1, "--cache-ram", 0],
    ["--threads", 1, "--no-warmup", "--offline"],
  ];
  // The user's LLAMA_ARG_* variables would change the server's settings.
  const child = spawn(serverProgram, args.flat(), { env: {}, stdio: ["ignore", "ignore", "pipe"] });
  const log = text(child.stderr);
  const isReady = async () => (await fetch(`${origin}/health`).catch(() => undefined))?.ok;
  while (!(await isReady())) {
    if (child.exitCode !== null || child.signalCode) throw new Error(`llama-server ended early\n${await log}`);
    await sleep(100);
  }

  async function post(path, body) {
    const response = await fetch(origin + path, { method: "POST", body: JSON.stringify(body) });
    return { status: response.status, body: await response.json() };
  }

  return {
    /** Has the server process one of pi's requests. */
    complete: (request) => post("/v1/chat/completions", { ...request, ...SHORTEST_REPLY }),
    /** The text that the template makes of a request. */
    render: async (request) => (await post("/apply-template", request)).body.prompt,
    async stop() {
      child.kill();
      await log;
    },
  };
}
