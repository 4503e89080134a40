// No task ends because a provider refused what pi-stow did to a request.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, test } from "vitest";
import { register } from "../scripts/scripted-pi/model.ts";
import { noticesOf } from "./support/commands.ts";
import { projectRoot, sandbox } from "./support/pi.ts";
import { checkpointsIn, done, lines, meter, read, sessionFileOf, textOfRequest } from "./support/pruning.ts";
import { assistant, idOf, sessionText, text, user } from "./support/sessions.ts";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const isCheckpointed = (request) => textOfRequest(request).includes("This is a checkpoint");

/** A task that reads `count` files of about 2,500 tokens. */
async function reading(count, pruning, launch) {
  const box = sandbox({ pruning });
  const steps = Array.from({ length: count }, (_, file) =>
    read(box.write(`${file}.txt`, lines(`file${file}`, 210)), `c${file}`),
  );
  const pi = await box.rpc({ steps: [...steps, done], usageOf: meter().usageOf, ...launch });
  await pi.prompt("Find the drift.");
  return { pi, checkpoints: checkpointsIn(await sessionFileOf(pi)) };
}

test("a checkpoint that is refused is sent again as one message, with one warning, and later ones are too", async () => {
  // This provider takes a new summary only if no result comes with it.
  const [taken, refused] = [new Set(), []];
  function refusalOf(request) {
    const opening = JSON.stringify(request.messages[1]);
    if (taken.has(opening) || request.messages.length === 2) return void taken.add(opening);
    refused.push(request);
    return { status: 400, body: "the conversation is not valid" };
  }
  const { pi, checkpoints } = await reading(24, { maxContextTokens: 30_000 }, { refusalOf });
  expect([pi.model.remaining, refused.length]).toEqual([[], 1]);
  expect(checkpoints.map(({ plain }) => plain)).toEqual([false, true, true]);
  const unseen = refused[0].messages.at(-1).content.trim();
  expect(textOfRequest(pi.model.requests.find(isCheckpointed))).toContain(unseen);
  expect(noticesOf(pi).filter((notice) => notice.includes("refused"))).toHaveLength(1);
});

test.each([
  [401, "Invalid API key", 1],
  [400, "Your credit balance is too low", 1],
  [400, "Nothing will do", 2],
  [403, "These calls are unbalanced", 2],
])("after %i %s, there have been %i checkpoints and as many tries", async (status, body, tries) => {
  let refusals = 0;
  const refusalOf = (request) => (isCheckpointed(request) && ++refusals ? { status, body } : undefined);
  const { checkpoints } = await reading(14, { maxContextTokens: 30_000 }, { refusalOf });
  expect([refusals, checkpoints.length]).toEqual([tries, tries]);
});

test("one overflow shows the real window, and no later request passes it", async () => {
  let overflows = 0;
  function refusalOf(request) {
    const tokens = meter().usageOf(request).prompt_tokens;
    if (tokens <= 32_768) return undefined;
    overflows++;
    const message = `request (${tokens} tokens) exceeds the available context size (32768 tokens)`;
    return { status: 400, body: JSON.stringify({ error: { message, n_ctx: 32_768 } }) };
  }
  const { pi } = await reading(30, { checkpoints: true }, { refusalOf });
  expect([pi.model.remaining, overflows]).toEqual([[], 1]);
});

test("when the provider refuses a request for its images, the older ones go and the task goes on", async () => {
  const box = sandbox();
  const browser = box.write(
    "browser.ts",
    `export default (pi) => pi.registerTool({ name: "shot", label: "Shot", description: "A picture",
      parameters: { type: "object", properties: {} },
      execute: async () => ({ content: [{ type: "image", mimeType: "image/png",
        data: Buffer.concat([Buffer.from("${PNG}", "base64"), Buffer.alloc(450_000)]).toString("base64") }], details: {} }) });`,
  );
  const { sessionFile } = await box.run({
    steps: [...Array.from({ length: 7 }, () => ({ tool: "shot" })), done],
    extensions: [projectRoot, browser],
    modelFields: { input: ["text", "image"] },
    refusalOf: (request) =>
      JSON.stringify(request).length > 2_700_000 ? { status: 413, body: "Payload Too Large" } : undefined,
  });
  expect(checkpointsIn(sessionFile)[0].trigger).toBe("heavy images");
});

test("on OpenAI's Responses API, a call and a text lose their ids with their reasoning", async () => {
  const box = sandbox();
  const bodies = [];
  const server = {
    id: "house",
    async start(agentDir) {
      const listener = createServer(async (request, response) => {
        bodies.push(await json(request));
        response.writeHead(401).end("The request is all that this test needs.");
      });
      await once(listener.listen(0, "127.0.0.1"), "listening");
      await register(agentDir, listener, "openai-responses", { id: "house", reasoning: true });
      return { requests: [], results: [], errors: [], remaining: [], close: () => listener.close() };
    },
  };
  const reasoning = { type: "reasoning", id: "rs_1", summary: [], encrypted_content: "x".repeat(80) };
  const content = [
    { type: "thinking", thinking: "", thinkingSignature: JSON.stringify(reasoning) },
    { type: "text", text: "Reading.", textSignature: JSON.stringify({ v: 1, id: "msg_real" }) },
    { type: "toolCall", id: "call_1|fc_1", name: "read", arguments: { path: "a" } },
  ];
  const entries = [
    user("Read it."),
    assistant(content, { api: "openai-responses", model: "house", stopReason: "toolUse" }),
    { role: "toolResult", toolCallId: "call_1|fc_1", toolName: "read", content: text("Text.") },
    { type: "compaction", summary: "So far.", firstKeptEntryId: idOf(1), details: { stow: { version: 2 } } },
  ];
  const pi = await box.rpc({ server, session: box.write("s.jsonl", sessionText(entries, { cwd: box.cwd })) });
  await pi.prompt("Go on.");
  expect(JSON.stringify(bodies[0].input)).not.toMatch(/rs_1|fc_1|msg_real/);
  expect(bodies[0].input.filter((item) => item.call_id === "call_1")).toHaveLength(2);
});
