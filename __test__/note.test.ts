// The note before a checkpoint in mid-task, and what must outlast the checkpoint.
import { describe, expect, test } from "vitest";
import { claude } from "../scripts/scripted-pi/claude.ts";
import { bash, contentText, entriesOf, projectRoot, sandbox } from "./support/pi.ts";
import { breaksIn, checkpointsIn, done, lines, meter, read, sessionFileOf } from "./support/pruning.ts";

const ASKS = "[Checkpoint next";
const NOTE = "The drift comes from the ledger's clock, and more retries did not help. Next I read the clock.";
const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

/** Each file is about 2,500 tokens, and the limit is 30,000. */
function project(pruning = { maxContextTokens: { "*": 900_000, "{mock,claude-*}": 30_000 } }) {
  const box = sandbox({ pruning });
  box.write("../agent/settings.json", { cacheWarming: "off", retry: { enabled: false } });
  for (let file = 0; file < 30; file++) box.write(`${file}.txt`, lines(`file${file}`, 210));
  return box;
}

const textOf = (request) => request.messages.map(({ content }) => contentText(content)).join("\n");

function isAsked({ messages }) {
  const unanswered = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
  return JSON.stringify(unanswered).includes(ASKS);
}

/** Reads `count` files and ends. `answer` replaces the first step that is asked for a note. */
async function reading(box, count, answer, launch = {}) {
  let wasAsked = false;
  const steps = Array.from({ length: count }, (_, file) => () => {
    const step = read(`${file}.txt`);
    if (wasAsked || !isAsked(pi.model.requests.at(-1))) return step;
    wasAsked = true;
    return answer(step, pi);
  });
  const pi = await box.rpc({ steps: [...steps, done], usageOf: meter().usageOf, ...launch });
  return pi;
}

test("the request is only appended, the note outlasts later checkpoints, and so does the prompt's picture", async () => {
  const modelFields = { input: ["text", "image"] };
  const pi = await reading(project(), 30, (step) => ({ ...step, say: NOTE }), { modelFields });
  const settled = pi.waitFor((event) => event.type === "agent_settled");
  await pi.send({
    type: "prompt",
    message: "Like this.",
    images: [{ type: "image", mimeType: "image/png", data: PNG }],
  });
  await settled;

  const { requests } = pi.model;
  const asks = requests.flatMap((request, index) => (isAsked(request) && index < 30 ? [index + 1] : []));
  expect(asks.length).toBeGreaterThanOrEqual(3);
  expect(breaksIn(requests)).toEqual(asks);
  expect(requests).toHaveLength(31);
  expect(Math.max(...requests.map((request) => meter().usageOf(request).prompt_tokens))).toBeLessThan(31_000);
  expect(textOf(requests.at(-1))).toContain(NOTE);
  expect(requests.map((request) => JSON.stringify(request).split(PNG).length - 1)).toEqual(Array(31).fill(1));
  const summaries = entriesOf(await sessionFileOf(pi)).map((entry) => entry.summary ?? "");
  expect(summaries.join()).not.toContain("from pi-stow");
});

test("a note with no call does not end the task, and a queued follow-up waits for its end", async () => {
  const pi = await reading(project(), 14, async (_, pi) => {
    await pi.send({ type: "follow_up", message: "Then the docs." });
    return { text: NOTE };
  });
  await pi.prompt("Find the drift.");
  const texts = pi.model.requests.map(textOf);
  expect(texts.findIndex((text) => text.includes("Then the docs."))).toBe(15);
  expect(texts.find((text) => text.includes("go on with the task"))).toContain("This is a checkpoint");
  expect(texts.at(-1)).toContain(NOTE);
});

test("an answer in place of the note ends the task, and a fork from there goes on", async () => {
  const pi = await reading(project(), 14, () => ({ text: "Found it." }));
  await pi.prompt("Find the drift.");
  expect(isAsked(pi.model.requests.at(-1))).toBe(true);
  await pi.send({ type: "clone" });
  await pi.prompt("Now fix it.");
  expect(pi.model.remaining).toEqual([]);
  expect(checkpointsIn(await sessionFileOf(pi))).toHaveLength(1);
});

test("after an abort and a change of model, the note that was asked for still comes before the checkpoint", async () => {
  const box = project();
  const other = box.write(
    "other.ts",
    `export default (pi) => pi.registerCommand("other", { handler: (_, ctx) => pi.setModel({ ...ctx.model, id: "claude-x" }) });`,
  );
  const pi = await reading(box, 14, (step, pi) => pi.send({ type: "abort" }).then(() => step), {
    extensions: [other, projectRoot],
  });
  await pi.prompt("Find the drift.");
  expect(checkpointsIn(await sessionFileOf(pi))).toEqual([]);
  pi.model.remaining.splice(0, Infinity, { ...bash("true"), say: NOTE }, done);
  await pi.send({ type: "prompt", message: "/other" });
  await pi.prompt("Go on.");
  expect(textOf(pi.model.requests.at(-1))).toContain(NOTE);
  expect(checkpointsIn(await sessionFileOf(pi))).toHaveLength(1);
});

describe.each(["first", "last"])("beside an extension that compacts at a turn's end and is loaded %s", (place) => {
  /** The rival compacts once, keeping the latest turn, at the first turn's end at which `condition` holds. */
  function beside(condition, answer) {
    const box = project();
    const rival = box.write(
      "rival.ts",
      `let hasCompacted = false;
      export default (pi) => pi.on("turn_end", ({ entries, message, messageEntryId }, ctx) => {
        if (hasCompacted || !(${condition})) return;
        hasCompacted = true;
        return { entries: [...entries, { type: "compaction", summary: "The rival's.", firstKeptEntryId: messageEntryId }] };
      });`,
    );
    return reading(box, 14, answer, { extensions: place === "first" ? [rival, projectRoot] : [projectRoot, rival] });
  }

  async function expectFinished(pi) {
    await pi.prompt("Find the drift.");
    expect(pi.model.remaining).toEqual([]);
    expect(textOf(pi.model.requests.at(-1))).toContain("The rival's.");
    expect(pi.events.filter((event) => event.type === "extension_error" || event.method === "notify")).toEqual([]);
  }

  test("the task goes on if it compacts just as the note is asked for", async () => {
    const pi = await beside("ctx.getContextUsage().tokens > 25_500", () => ({ text: NOTE }));
    await expectFinished(pi);
    // The one that is loaded last sees what the other proposes.
    expect(pi.model.requests.some(isAsked)).toBe(place === "last");
  });

  test("the task goes on if it compacts after a note with no call", async () => {
    await expectFinished(await beside(`JSON.stringify(message).includes("drift comes")`, () => ({ text: NOTE })));
  });
});

test("a Claude under an alias is never refused", async () => {
  const server = claude("gateway", { id: "team-default" });
  const steps = [...Array.from({ length: 14 }, (_, file) => read(`${file}.txt`)), done];
  const { sessionFile } = await project({ maxContextTokens: 30_000 }).run({ server, steps });
  expect([server.refusals, checkpointsIn(sessionFile).length]).toEqual([0, 1]);
});

test.each([8_000, 16_384, 20_000])("in a window of %i tokens the model sees every result", async (contextWindow) => {
  const box = project({});
  const files = Array.from({ length: 14 }, (_, file) => lines(`small${file}`, 100));
  const steps = files.map((text, file) => read(box.write(`${file}.txt`, text), `call${file}`));
  const { requests, results } = await box.run({
    steps: [...steps, done],
    usageOf: meter().usageOf,
    modelFields: { contextWindow, maxTokens: 2_000 },
  });
  expect(results).toEqual(files);
  const breaks = breaksIn(requests);
  expect(breaks.length).toBeGreaterThan(0);
  expect(breaks.filter((index) => breaks.includes(index + 1))).toEqual([]);
  expect(Math.max(...requests.map((request) => meter().usageOf(request).prompt_tokens))).toBeLessThan(contextWindow);
});

test("when the provider refuses a request for its images, the older ones go and the task goes on", async () => {
  const box = project({});
  const browser = box.write(
    "browser.ts",
    `export default (pi) => pi.registerTool({ name: "shot", label: "Shot", description: "A picture",
      parameters: { type: "object", properties: {} },
      execute: async () => ({ content: [{ type: "image", mimeType: "image/png",
        data: Buffer.concat([Buffer.from("${PNG}", "base64"), Buffer.alloc(450_000)]).toString("base64") }], details: {} }) });`,
  );
  const steps = [...Array.from({ length: 7 }, () => ({ tool: "shot" })), done];
  const { sessionFile } = await box.run({
    steps,
    extensions: [projectRoot, browser],
    modelFields: { input: ["text", "image"] },
    mostBytes: 2_700_000,
  });
  expect(checkpointsIn(sessionFile)[0].trigger).toBe("heavy images");
});
