// The note before a checkpoint, and what must outlast the checkpoint.
import { describe, expect, test } from "vitest";
import { claude } from "../scripts/scripted-pi/claude.ts";
import { noticesOf, slash } from "./support/commands.ts";
import { bash, entriesOf, projectRoot, sandbox } from "./support/pi.ts";
import {
  ASKS,
  breaksAlternation,
  breaksIn,
  checkpointsIn,
  done,
  isAsked,
  lines,
  meter,
  note,
  read,
  sessionFileOf,
  textOfRequest,
} from "./support/pruning.ts";
import { hasTmux, startTerminal } from "./support/terminal.ts";

const LEARNT = "The drift comes from the ledger's clock, and more retries did not help.";
const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

/** Each file is about 2,500 tokens, and the limit is 30,000. */
function project(pruning = { maxContextTokens: { "*": 900_000, "{mock,claude-*}": 30_000 } }) {
  const box = sandbox({ pruning });
  box.write("../agent/settings.json", { cacheWarming: "off", retry: { enabled: false } });
  for (let file = 0; file < 30; file++) box.write(`${file}.txt`, lines(`file${file}`, 210));
  return box;
}

/** Reads `count` files and ends. Each time that it is asked for a note, `answer` gives its reply. */
async function reading(box, count, answer, launch = {}) {
  let asks = 0;
  const steps = Array.from({ length: count }, (_, file) => () => {
    const step = read(`${file}.txt`);
    return isAsked(pi.model.requests.at(-1)) ? answer(step, pi, asks++) : step;
  });
  const pi = await box.rpc({ steps: [...steps, done], usageOf: meter().usageOf, ...launch });
  return pi;
}

const userTurnsOf = ({ messages }) => messages.filter(({ role }) => role === "user").length;

test("asking keeps the cache and adds no turn, and every learnt, the latest now and the picture outlast it", async () => {
  const answer = (step, _, asks) => [note(`Finding ${asks}.`, `State ${asks}.`), step];
  const pi = await reading(project(), 30, answer, { modelFields: { input: ["text", "image"] } });
  const settled = pi.waitFor((event) => event.type === "agent_settled");
  const images = [{ type: "image", mimeType: "image/png", data: PNG }];
  await pi.send({ type: "prompt", message: "Like this.", images });
  await settled;

  const { requests } = pi.model;
  const asks = requests.flatMap((request, index) => (isAsked(request) && index < 30 ? [index + 1] : []));
  expect(asks.length).toBeGreaterThanOrEqual(3);
  expect(breaksIn(requests)).toEqual(asks);
  expect(requests.map(userTurnsOf)).toEqual(Array(31).fill(1));
  expect(Math.max(...requests.map((request) => meter().usageOf(request).prompt_tokens))).toBeLessThan(31_000);
  expect(requests.map((request) => JSON.stringify(request).split(PNG).length - 1)).toEqual(Array(31).fill(1));

  const entries = entriesOf(await sessionFileOf(pi));
  const { summary } = entries.findLast(({ type }) => type === "compaction");
  expect(summary.match(/(Finding|State) \d/g)).toEqual([
    ...asks.slice(1).map((_, index) => `Finding ${index}`),
    `State ${asks.length - 1}`,
  ]);
  expect(JSON.stringify(entries.filter(({ type }) => type !== "custom"))).not.toContain(ASKS);
  expect(noticesOf(pi)).toEqual(asks.map(() => expect.stringMatching(/^Checkpoint: about/)));
});

test("the request is no part of a search, and the note is found first", async () => {
  const pi = await reading(project(), 14, () => note(LEARNT));
  await pi.prompt("Why does the clock drift?");
  const search = (query) => ({ tool: "history_search", args: { query, includeToolResults: true } });
  pi.model.remaining.push([search('"about to leave your context"'), search("clock drift")], done);
  await pi.prompt("Again.");
  expect(pi.model.results.at(-2)).toMatch(/^No matches/);
  expect(pi.model.results.at(-1).split("\n", 2)).toEqual([
    expect.stringMatching(/in a note$/),
    expect.stringContaining(LEARNT),
  ]);
});

test("a reply with no call is the answer, whatever it says, and a fork from there goes on", async () => {
  const pi = await reading(project(), 14, (step, _, asks) =>
    asks ? step : { text: `Note to self: ${LEARNT} Next I read.` },
  );
  await pi.prompt("Find the drift.");
  expect(isAsked(pi.model.requests.at(-1))).toBe(true);
  await pi.send({ type: "clone" });
  await pi.prompt("Now fix it.");
  expect(pi.model.remaining).toEqual([]);
  expect(checkpointsIn(await sessionFileOf(pi))).toHaveLength(1);
  expect(pi.model.requests.filter(breaksAlternation)).toEqual([]);
});

test("if the tool is not active, nothing is asked", async () => {
  const pi = await reading(project(), 14, () => done, { args: ["--tools", "read,history_get"] });
  await pi.prompt("Find the drift.");
  expect(JSON.stringify(pi.model.requests)).not.toContain(ASKS);
  expect(checkpointsIn(await sessionFileOf(pi))).toHaveLength(1);
});

test("what the user says while the note is being written is in the next request, once", async () => {
  const pi = await reading(project(), 14, async (_, pi) => {
    await pi.send({ type: "steer", message: "Stop after the next file." });
    return note(LEARNT);
  });
  await pi.prompt("Find the drift.");
  const { requests } = pi.model;
  const next = textOfRequest(requests[requests.findIndex(isAsked) + 1]);
  expect(next).toMatch(/This is a checkpoint.*Stop after the next file\.$/s);
  expect(next.split("Stop after the next file.")).toHaveLength(2);
});

test("after an abort and a change of model, the note that was asked for still outlasts the checkpoint", async () => {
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
  pi.model.remaining.splice(0, Infinity, note(LEARNT), done);
  await pi.send({ type: "prompt", message: "/other" });
  await pi.prompt("Go on.");
  expect(JSON.stringify(pi.model.requests.at(-1))).toContain(LEARNT);
  expect(checkpointsIn(await sessionFileOf(pi))).toHaveLength(1);
});

test("/stow checkpoint passes its words on with the request, and the checkpoint follows the note", async () => {
  const pi = await reading(project({}), 8, () => done);
  await pi.prompt("Read them.");
  expect(await slash(pi, "/stow checkpoint keep the $(table) of rates")).toMatch(/^With your next prompt/);
  pi.model.remaining.push(note(LEARNT), done);
  await pi.prompt("Go on.");
  const [asked, next] = pi.model.requests.slice(-2);
  expect(textOfRequest(asked)).toMatch(/Go on\.\s+\[Checkpoint next.*keep the \$\(table\) of rates\]$/s);
  expect(breaksIn(pi.model.requests)).toEqual([pi.model.requests.indexOf(next)]);
  expect(checkpointsIn(await sessionFileOf(pi))).toMatchObject([{ trigger: "on demand" }]);
});

test("the user is told when a checkpoint with words would not make the context smaller", async () => {
  const pi = await reading(project({}), 0, () => done);
  await pi.prompt("Hello.");
  await slash(pi, "/stow checkpoint keep the rates");
  const from = pi.events.length;
  pi.model.remaining.push(note(LEARNT), bash("true"), done);
  await pi.prompt("Go on.");
  expect(noticesOf(pi, from)).toEqual(["No checkpoint was made, as it would not make the context smaller."]);
  expect(checkpointsIn(await sessionFileOf(pi))).toEqual([]);
});

test("with pruning.midTask off, one that would pay waits for the next prompt", async () => {
  const pi = await reading(project({ midTask: false }), 30, () => note(LEARNT));
  await pi.prompt("Read them.");
  expect(pi.model.requests.some(isAsked)).toBe(false);
  pi.model.remaining.push(bash("true"), note(LEARNT), done);
  await pi.prompt("Now the rest.");
  expect(pi.model.requests.slice(-3).map(isAsked)).toEqual([false, true, false]);
  expect(checkpointsIn(await sessionFileOf(pi))).toMatchObject([{ trigger: "pays" }]);
});

describe.each(["first", "last"])("beside an extension that compacts at a turn's end and is loaded %s", (place) => {
  test.each([
    ["just as the note is asked for", "ctx.getContextUsage().tokens > 25_500"],
    ["after the note", 'JSON.stringify(message).includes("drift comes")'],
  ])("the task goes on if it compacts %s", async (_, condition) => {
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
    const extensions = place === "first" ? [rival, projectRoot] : [projectRoot, rival];
    const pi = await reading(box, 14, () => note(LEARNT), { extensions });
    await pi.prompt("Find the drift.");
    expect(pi.model.remaining).toEqual([]);
    expect(textOfRequest(pi.model.requests.at(-1))).toContain("The rival's.");
    expect(pi.events.filter((event) => event.type === "extension_error" || event.notifyType === "warning")).toEqual([]);
    expect(pi.model.requests.filter((request) => isAsked(request) && /rival's/.test(textOfRequest(request)))).toEqual(
      [],
    );
  });
});

test("a Claude under an alias is never refused, also once pi-stow is switched off after it has asked", async () => {
  const [box, server] = [project({ maxContextTokens: 30_000 }), claude("gateway", { id: "team-default" })];
  const steps = Array.from({ length: 30 }, (_, file) => () => {
    const asks = server.prompts.filter(({ text }) => text.includes(ASKS)).length;
    return asks > 1 ? done : read(`${file}.txt`);
  });
  const pi = await box.rpc({ server, steps });
  await pi.prompt("Find the drift.");
  await slash(pi, "/stow set pruning.enabled false");
  await pi.prompt("Go on.");
  expect([server.refusals, checkpointsIn(await sessionFileOf(pi)).length]).toEqual([0, 1]);
  expect(server.prompts.at(-1).text.startsWith(server.prompts.at(-2).text)).toBe(true);
});

test.each([12_000, 16_384, 20_000])("in a window of %i tokens the model sees every result", async (contextWindow) => {
  const box = project({});
  const files = Array.from({ length: 14 }, (_, file) => lines(`small${file}`, 70));
  const steps = files.map((text, file) => read(box.write(`${file}.txt`, text), `call${file}`));
  const { requests, results } = await box.run({
    steps: [...steps, done],
    usageOf: meter().usageOf,
    modelFields: { contextWindow, maxTokens: 2_000 },
  });
  expect(results.map((result) => result.split(`\n\n${ASKS}`)[0])).toEqual(files);
  const breaks = breaksIn(requests);
  expect(breaks.length).toBeGreaterThan(0);
  expect(breaks.filter((index) => breaks.includes(index + 1))).toEqual([]);
  expect(Math.max(...requests.map((request) => meter().usageOf(request).prompt_tokens))).toBeLessThan(contextWindow);
});

test.skipIf(!hasTmux)(
  "the terminal keeps what came before, and shows a note and a checkpoint as a line each",
  async () => {
    const box = project();
    const steps = Array.from({ length: 14 }, (_, file) => () => {
      const request = terminal.model.requests.at(-1);
      if (textOfRequest(request).includes("This is a checkpoint")) return { text: "Finished." };
      return isAsked(request) ? note(LEARNT, "Next the clock.") : read(`${file}.txt`);
    });
    const terminal = await startTerminal(box, { steps, usageOf: meter().usageOf });
    terminal.resize(100, 120);
    await terminal.submit("hello");
    await terminal.shows(/read 0\.txt.*history_note Next the clock\.\s+Checkpoint: about [^\n]+filling.*Finished\./s);
    expect(terminal.screen()).not.toMatch(/Noted|Checkpoint next|[cC]ompact/);
    terminal.press("C-o");
    await terminal.shows(`Learnt: ${LEARNT}`);
  },
);
