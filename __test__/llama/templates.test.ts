// pi under real chat templates, which refuse some orders of messages and decide what stays cached.
import { writeFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { slash } from "../support/commands.ts";
import { bash, entriesOf, sandbox } from "../support/pi.ts";
import { checkpointsIn, read, sessionFileOf } from "../support/pruning.ts";
import { modelBehind, NOTE, THOUGHT } from "./model.ts";
import { startLlama, WINDOW } from "./server.ts";

// The source package has no vocabulary of Mistral's, GLM's or gpt-oss's. Qwen's stands in, which changes only counts.
const MODELS = [
  { id: "ministral-3-14b", template: "mistralai-Ministral-3-14B-Reasoning-2512", vocabulary: "qwen35" },
  { id: "mistral-small-3.2", template: "Mistral-Small-3.2-24B-Instruct-2506", vocabulary: "qwen35" },
  { id: "qwen3.5-4b", template: "Qwen3.5-4B", vocabulary: "qwen35" },
  { id: "gemma-4-31b", template: "google-gemma-4-31B-it", vocabulary: "gemma-4" },
  { id: "glm-4.7-flash", template: "GLM-4.7-Flash", vocabulary: "qwen35" },
  { id: "gpt-oss-120b", template: "openai-gpt-oss-120b", vocabulary: "qwen35" },
];

/** A template may write the start of a reply in one way when it asks for it, and in another once it has it. */
const REPLY_OPENING_TOKENS = 8;
const OVERFLOW = "exceed_context_size_error";
const PLAIN_PI = { extensions: [] };
const PROMPT = "Find the drift.";
const NEXT_PROMPT = "Now mend it.";
const ANSWER = "It is in the ledger.";
const RULE = "Never touch the legacy folder";
const OTHER_RULE = "Round half to even";
/** Too long to stay after a checkpoint. */
const LONG_ANSWER = "The ledger drifts by a second. ".repeat(600);

const thoughtsIn = ({ prompt }) => prompt.split(THOUGHT).length - 1;

/** Steps that read so many files, of about 1,300 tokens each, and then answer. */
function task(box, files, answer = ANSWER) {
  const reads = Array.from({ length: files }, (_, file) => {
    const lines = Array.from({ length: 90 }, (_, day) => `The ledger of shop ${file} is balanced on day ${day}.\n`);
    box.write(`shop${file}.txt`, lines.join(""));
    return read(`shop${file}.txt`);
  });
  return [...reads, { text: answer }];
}

/** Dates a session back a day, so that its cache counts as expired. */
function age(sessionFile) {
  const DAY_MS = 24 * 60 * 60 * 1000;
  function earlier(key, value) {
    if (key !== "timestamp") return value;
    return typeof value === "number" ? value - DAY_MS : new Date(Date.parse(value) - DAY_MS).toISOString();
  }
  const lines = entriesOf(sessionFile).map((entry) => `${JSON.stringify(entry, earlier)}\n`);
  writeFileSync(sessionFile, lines.join(""));
}

describe.each(MODELS)("$id", (model) => {
  let llama: Awaited<ReturnType<typeof startLlama>>;
  beforeAll(async () => {
    llama = await startLlama(model);
  });
  afterAll(() => llama?.stop());

  /**
   * Plays `steps` to their end, while the user does `actions`. Only an overflow may be refused, and only if pi was
   * given a `contextWindow` that is too large.
   */
  async function play(box, { steps, actions = (pi) => pi.prompt(PROMPT), contextWindow = WINDOW, ...launch }) {
    const exchanges = [];
    const server = modelBehind(llama, model.id, exchanges);
    const pi = await box.rpc({ server, steps, modelFields: { contextWindow }, timeoutMs: 280_000, ...launch });
    await actions(pi);
    const sessionFile = await sessionFileOf(pi);
    await pi.close();

    const errors = exchanges.flatMap(({ error }) => error ?? []);
    const triggers = checkpointsIn(sessionFile).map(({ trigger }) => trigger);
    const isExpected = ({ type }) => type === OVERFLOW && contextWindow > WINDOW;
    expect(errors.filter((error) => !isExpected(error))).toEqual([]);
    expect(triggers).not.toContain("refused");
    expect(pi.model.remaining).toEqual([]);
    return { exchanges, sessionFile, triggers, overflows: errors.length };
  }

  test("asking for a note keeps the cache and the reasoning as plain pi does, and a checkpoint follows", async () => {
    const box = sandbox();
    const steps = task(box, 14);
    const plain = await play(box, { steps, ...PLAIN_PI });
    const stow = await play(box, { steps });

    const at = stow.exchanges.findIndex(({ isAsking }) => isAsking);
    expect(at).toBeGreaterThan(0);
    const lostTokens = ({ exchanges }) => exchanges[at - 1].tokens - exchanges[at].cached;
    expect(lostTokens(plain)).toBeLessThanOrEqual(REPLY_OPENING_TOKENS);
    expect(lostTokens(stow)).toBeLessThanOrEqual(lostTokens(plain));
    expect(thoughtsIn(stow.exchanges[at])).toBe(thoughtsIn(plain.exchanges[at]));

    const [asking, next] = stow.exchanges.slice(at);
    expect(stow.triggers).toEqual(["filling window"]);
    expect(next.tokens).toBeLessThan(asking.tokens);
    expect(next.prompt).toContain(NOTE.learnt);
  });

  test.for([
    { name: "keeps the latest turns", answer: ANSWER, keepsTurns: true },
    { name: "keeps no turn", answer: LONG_ANSWER, keepsTurns: false },
  ])("a checkpoint at a prompt is accepted if it $name", async ({ answer, keepsTurns }) => {
    const box = sandbox();
    const { sessionFile } = await play(box, { steps: task(box, 9, answer) });
    age(sessionFile);
    const { exchanges } = await play(box, {
      session: sessionFile,
      steps: task(box, 1),
      actions: (pi) => pi.prompt(NEXT_PROMPT),
    });

    const checkpoint = entriesOf(sessionFile).find(({ type }) => type === "compaction");
    expect(checkpoint.firstKeptEntryId !== "none").toBe(keepsTurns);
    for (const words of [checkpoint.summary.trim(), NEXT_PROMPT]) expect(exchanges[0].prompt).toContain(words);
  });

  test("a pin is accepted between tasks and in the middle of one", async () => {
    const box = sandbox();
    // The agent waits here until the user has pinned a rule.
    const wait = bash("until [ -e pinned ]; do sleep 0.05; done");
    const { exchanges } = await play(box, {
      steps: [...task(box, 1), wait, ...task(box, 1)],
      async actions(pi) {
        await pi.prompt(PROMPT);
        await slash(pi, `/stow pin ${RULE}`);
        const finished = pi.prompt(NEXT_PROMPT);
        await pi.waitFor(({ type }) => type === "tool_execution_start");
        await slash(pi, `/stow pin ${OTHER_RULE}`);
        box.write("pinned", "");
        await finished;
      },
    });
    for (const words of [RULE, OTHER_RULE]) expect(exchanges.at(-1).prompt).toContain(words);
  });

  test("a hand-over is accepted", async () => {
    const box = sandbox();
    await play(box, { steps: task(box, 1) });
    const { exchanges } = await play(box, {
      steps: task(box, 1),
      async actions(pi) {
        await slash(pi, "/stow continue latest");
        await pi.prompt(NEXT_PROMPT);
      },
    });
    for (const words of [PROMPT, ANSWER, NEXT_PROMPT]) expect(exchanges[0].prompt).toContain(words);
  });

  test("one overflow teaches the true window, and the task is finished", async () => {
    const box = sandbox();
    const overstated = { steps: task(box, 32), contextWindow: 128_000 };
    const plain = await play(box, { ...overstated, ...PLAIN_PI });
    const stow = await play(box, overstated);

    expect(plain.overflows).toBeGreaterThanOrEqual(1);
    expect(stow.overflows).toBe(1);
    // The second checkpoint comes in time only if the window was learnt.
    expect(stow.triggers).toEqual(["stand-in", "filling window"]);
  });
});
