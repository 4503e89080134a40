import { readFileSync, writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { claude } from "../scripts/scripted-pi/claude.ts";
import { noticesOf, slash } from "./support/commands.ts";
import { bash, entriesOf, projectRoot, sandbox } from "./support/pi.ts";
import {
  ASKS,
  checkpointsIn,
  done,
  idle,
  lines,
  meter,
  note,
  read,
  sessionFileOf,
  textOfRequest,
  WITH_HELPER,
} from "./support/pruning.ts";

/** Each of these is about 10,000 tokens. */
const BIG = [..."abcdefghijklmn"].map((name) => `${name}.txt`);
const dump = (count) => BIG.slice(0, count).map((name) => bash(`sort ${name}`));
/** A finished task of about 90,000 tokens. */
const TASK = [read("pay.ts"), ...dump(9), ...idle(30), { text: "Rounding is fixed. I have not run the tests." }];

function project(config = {}, piSettings = {}) {
  const box = sandbox({ outputCompaction: { enabled: false }, ...config });
  box.write("../agent/settings.json", { cacheWarming: "off", ...piSettings });
  box.write("tiny.txt", "ok");
  box.write("pay.ts", "export const cents = (x) => Math.round(x * 100);\n");
  for (const name of BIG) box.write(name, lines(name, 800));
  return box;
}

const isCheckpointed = (text) => text.includes("This is a checkpoint");

async function confirm(pi, confirmed) {
  const [from, asked] = [pi.events.length, pi.waitFor((event) => event.method === "confirm")];
  const sent = pi.send({ type: "prompt", message: "/stow checkpoint" });
  const { id } = await asked;
  pi.child.stdin.write(`${JSON.stringify({ type: "extension_ui_response", id, confirmed })}\n`);
  await pi.waitFor((event) => /^(Checkpoint:|Nothing was changed)/.test(event.message), from);
  await sent;
  return noticesOf(pi, from);
}

test("the model is told again how to get output uncut once a checkpoint has taken that away", async () => {
  const noisy = bash("yes 'the same line again' | head -200");
  const [box, server] = [project({ outputCompaction: { truncate: { enabled: false } } }), claude("direct")];
  const pi = await box.rpc({ server, steps: [noisy, ...TASK, ...idle(2), noisy, noisy, done] });
  await pi.prompt("Fix the rounding.");
  await pi.prompt("Now the tests.");
  const { text } = server.prompts.at(-1);
  expect(isCheckpointed(text)).toBe(true);
  expect(text.match(/PI_STOW_RAW=1/g)).toHaveLength(1);
});

// Through a gateway, invalid thinking is refused and not dropped.
describe("on Claude", () => {
  test("a checkpoint waits for the next task's first result, holds the work, and leaves no invalid thinking", async () => {
    const [box, server] = [project(), claude("gateway")];
    const noted = note("Rounding is fixed, and not tested.", "Next I test pay.ts.");
    const search = { tool: "history_search", args: { query: '"a.txt 799 "', includeToolResults: true } };
    const pi = await box.rpc({ server, steps: [...TASK, ...idle(1), noted, search, ...idle(25), done] });
    await pi.prompt("Fix the rounding, and never touch legacy/.");
    expect(server.prompts.at(-1).thoughts).toHaveLength(TASK.length - 1);
    await pi.prompt("Now the tests.");

    const [first, asked, after, found] = server.prompts.slice(TASK.length);
    expect([first, asked].map(({ text }) => text.includes(ASKS))).toEqual([false, true]);
    expect(after.tokens).toBeLessThan(asked.tokens / 2);
    for (const kept of ["never touch legacy/.", "not tested.", "Math.round(x * 100)", "Now the tests."]) {
      expect(after.text).toContain(kept);
    }
    expect(after.text).toContain("pay.ts, lines 1-1 (the whole file), current");
    expect([after.text, found.text].map((text) => text.includes("a.txt 799 --"))).toEqual([false, true]);
    expect(server.prompts.filter((prompt) => prompt.invalidThoughts)).toEqual([]);
    expect([server.refusals, server.prompts.at(-1).thoughts.length]).toEqual([0, 26]);
    expect(noticesOf(pi)).toEqual([
      expect.stringMatching(/^Checkpoint: about [\d,]+ → [\d,]+ tokens; the saving will/),
    ]);

    const stats = await slash(pi, "/stow stats");
    const [bill, plain] = stats
      .match(/branch cost \$([\d.]+) .*would have cost about \$([\d.]+):/s)
      .slice(1)
      .map(Number);
    expect(stats).toContain("with 1 checkpoint.");
    expect(bill).toBeCloseTo(
      Object.values(server.dollars).reduce((sum, part) => sum + part),
      1,
    );
    expect(plain).toBeGreaterThan(bill);
  });

  test("in mid-task one comes only after a request of 120,000 tokens", async () => {
    const server = claude("gateway");
    const { sessionFile } = await project().run({
      server,
      steps: [...dump(11), ...idle(14), ...dump(14).slice(11), ...idle(3), done],
    });
    const first = server.prompts.findIndex((prompt) => isCheckpointed(prompt.text));
    expect(server.prompts[first - 1].tokens).toBeGreaterThan(120_000);
    expect(server.prompts.slice(0, first).map((prompt) => prompt.thoughts.length)).toEqual([...Array(first).keys()]);
    expect([server.refusals, checkpointsIn(sessionFile).length]).toEqual([0, 1]);
  });
});

describe("no request is refused", () => {
  /** Appends what the first release wrote for a batch. */
  function retireFirstResult(session) {
    const entries = entriesOf(session);
    const { id: targetId } = entries.find((entry) => entry.message?.role === "toolResult");
    const replacement = { content: [{ type: "text", text: `[read pay.ts, 1KB: history_get ${targetId}]` }] };
    const { id: parentId, timestamp } = entries.at(-1);
    const edit = { type: "context_edit", id: "edit0001", parentId, timestamp, targetId, replacement };
    writeFileSync(session, `${readFileSync(session, "utf8")}${JSON.stringify(edit)}\n`);
  }

  test.each([{}, { enabled: false }])("after an earlier release's batch, with %j", async (config) => {
    const [box, server] = [project(), claude("gateway")];
    const { sessionFile: session } = await box.run({ server, steps: [read("pay.ts"), ...idle(2), done] });
    retireFirstResult(session);
    box.configure(config);
    await box.run({ server, session, steps: [...idle(2), done] });
    expect([server.refusals, server.prompts.at(-1).thoughts.length]).toEqual([0, 2]);
  });

  test("after our tools have changed", async () => {
    const server = claude("gateway");
    const pi = await project().rpc({ server, steps: [...idle(2), done, ...idle(1), done] });
    await pi.prompt("go");
    await slash(pi, "/stow set web.enabled false");
    await pi.prompt("on");
    expect(server.prompts.map((prompt) => prompt.thoughts.length)).toEqual([0, 1, 2, 0, 1]);
    expect(server.refusals).toBe(0);
  });

  test("after a fork, /tree, an abort and an image", async () => {
    const [box, server] = [project(), claude("gateway")];
    const steps = [
      ...TASK.slice(0, -1),
      read("tiny.txt", "late"),
      done,
      ...idle(2),
      done,
      bash("sleep 30"),
      done,
      done,
      done,
    ];
    const pi = await box.rpc({ server, steps, extensions: WITH_HELPER });
    const data = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
    const settled = pi.waitFor((event) => event.type === "agent_settled");
    await pi.send({ type: "prompt", message: "Like this.", images: [{ type: "image", mimeType: "image/png", data }] });
    await settled;
    await pi.prompt("two");
    expect(server.prompts.at(-1).text).toMatch(/Like this\.\\n\[1 attached, as images: history_get \w+\]/);

    const running = pi.waitFor((event) => event.type === "tool_execution_start");
    await pi.send({ type: "prompt", message: "three" });
    await running;
    await pi.send({ type: "abort" });
    await pi.prompt("four");
    const { messages } = (await pi.send({ type: "get_fork_messages" })).data;
    await pi.send({ type: "fork", entryId: messages.at(-1).entryId });
    await pi.prompt("forked");
    expect(isCheckpointed(server.prompts.at(-1).text)).toBe(true);
    await slash(pi, "/goto late");
    await pi.prompt("from before");
    expect([isCheckpointed(server.prompts.at(-1).text), server.refusals]).toEqual([false, 0]);
  });
});

test("after a pause or a change of model the very next request is a checkpoint, which knows what changed on disk", async () => {
  const box = project();
  const { sessionFile: session } = await box.run({
    server: claude("direct"),
    steps: [read("pay.ts"), ...dump(5), ...idle(10), done],
  });
  const entries = readFileSync(session);
  box.write("pay.ts", "export const cents = bankers;\n");
  await setTimeout(1_100);
  for (const launch of [
    { modelFields: { promptCache: { short: 1 } } },
    { server: claude("direct", { id: "claude-sonnet-5-5" }) },
  ]) {
    writeFileSync(session, entries);
    const server = launch.server ?? claude("direct");
    await box.run({ session, ...launch, server });
    expect(checkpointsIn(session)).toMatchObject([{ version: 2, trigger: "cold cache", cold: true }]);
    expect(server.prompts[0].text).toMatch(/read before editing\]\\npay\.ts/);
    expect(server.prompts[0].text).not.toContain("Math.round");
  }
});

test.each([
  ["pruning is off", { pruning: { enabled: false } }, {}],
  ["checkpoints are off", { pruning: { checkpoints: false } }, {}],
  ["pi's automatic compaction is off", {}, { compaction: { enabled: false } }],
])("the context is left alone when %s", async (_, config, piSettings) => {
  const server = claude("gateway");
  await project(config, piSettings).run({ server, steps: [...TASK, done] });
  expect(server.prompts.at(-1).thoughts).toHaveLength(TASK.length);
});

test("pi's limit for this very model counts, also behind a virtual model", async () => {
  const overrides = { "router/auto": { reserveTokens: 940_000 } };
  const [box, server] = [project({}, { compaction: { modelOverrides: overrides } }), claude("gateway")];
  const router = box.write(
    "router.ts",
    `export default (pi) => pi.registerVirtualModel({ provider: "router", id: "auto", name: "Auto",
      route: (_, ctx) => ({ model: ctx.modelRegistry.find("mock", "${server.id}"), thinkingLevel: "medium" }) });`,
  );
  const args = ["--provider", "router", "--model", "auto"];
  const { sessionFile } = await box.run({ server, args, extensions: [router, projectRoot], steps: [...dump(6), done] });
  expect(checkpointsIn(sessionFile)).toMatchObject([{ trigger: "filling window", tokenLimit: 60_000 }]);
  expect(server.refusals).toBe(0);
});

describe("beside pi's compaction", () => {
  const small = (more) => ({ modelFields: { contextWindow: 32_000 }, usageOf: meter().usageOf, ...more });
  const essays = (count) => Array.from({ length: count }, (_, at) => ({ text: `${lines(at, 700)}Ending ${at}.` }));
  const summaries = (pi) => pi.model.requests.filter((request) => !request.tools?.length);
  const compacted = (pi, from) => pi.waitFor((event) => event.type === "compaction_end", from);
  const LITTLE_KEPT = { compaction: { keepRecentTokens: 100 } };

  test("checkpoints stand in for its summaries in a small window, and the last has every prompt", async () => {
    const pi = await project({}, LITTLE_KEPT).rpc(small({ steps: essays(12) }));
    for (let round = 0; round < 12; round++) {
      await pi.prompt(`Rule number ${round}.`);
      await expect.poll(async () => (await pi.send({ type: "get_state" })).data.isCompacting).toBe(false);
    }
    const last = textOfRequest(pi.model.requests.at(-1));
    for (let round = 0; round < 12; round++) expect(last).toContain(`Rule number ${round}.`);
    expect(last).toContain("Ending 10.");
    expect(Math.max(...pi.model.requests.map((request) => textOfRequest(request).length))).toBeLessThan(4 * 20_000);
    expect(checkpointsIn(await sessionFileOf(pi)).length).toBeGreaterThan(3);
    expect(summaries(pi)).toEqual([]);
  });

  test.each(["before", "after"])("an extension that compacts wins, loaded %s us", async (place) => {
    const box = project({}, LITTLE_KEPT);
    const rival = box.write(
      "rival.ts",
      `export default (pi) => pi.on("session_before_compact", ({ preparation: { firstKeptEntryId, tokensBefore } }) =>
        ({ compaction: { summary: "Theirs.", firstKeptEntryId, tokensBefore } }));`,
    );
    const extensions = place === "before" ? [rival, projectRoot] : [projectRoot, rival];
    const pi = await box.rpc(small({ extensions, steps: [done, { text: lines("long", 1_500) }, done] }));
    await pi.prompt("one");
    await pi.prompt("two");
    await pi.prompt("three");
    expect((await compacted(pi, 0)).result.summary).toBe("Theirs.");
    expect([checkpointsIn(await sessionFileOf(pi)), noticesOf(pi)]).toEqual([[], []]);
  });

  test("/compact stays pi's own, and /stow checkpoint applies only on confirmation", async () => {
    const pi = await project({}, LITTLE_KEPT).rpc({
      steps: [...dump(2), ...idle(10), done, { text: "ok ".repeat(300) }],
    });
    expect(await slash(pi, "/stow checkpoint")).toBe("A checkpoint would not make the context smaller.");
    await pi.prompt("Sort them.");
    expect(await confirm(pi, false)).toEqual([expect.stringContaining("user]\nSort them."), "Nothing was changed."]);
    const [preview, line] = await confirm(pi, true);
    expect(line).toContain("you asked for it");
    await pi.prompt("on");
    expect(textOfRequest(pi.model.requests.at(-1))).toContain(preview);
    expect((await pi.send({ type: "compact" })).data.summary).toContain("side reply");
  });
});

test("a checkpoint stands in for a summary that the model failed to write", async () => {
  const sideReply = () => Promise.reject(new Error("no"));
  const box = project({}, { compaction: { enabled: false } });
  const pi = await box.rpc({ steps: [...dump(4), ...idle(10), done, done], sideReply });
  await pi.prompt("Sort them.");
  expect((await pi.send({ type: "compact" })).success).toBe(false);
  await pi.prompt("on");
  expect(isCheckpointed(textOfRequest(pi.model.requests.at(-1)))).toBe(true);
  expect(checkpointsIn(await sessionFileOf(pi))).toMatchObject([{ trigger: "stand-in" }]);
});

test("what an extension sends in the user's name is not shown as the user's", async () => {
  const box = project();
  const relay = box.write(
    "relay.ts",
    `export default (pi) => pi.registerCommand("nag", { handler: async () => pi.sendUserMessage("Deploy now.") });`,
  );
  const pi = await box.rpc({ extensions: [relay, projectRoot], steps: [...dump(2), ...idle(10), done] });
  await pi.prompt("/nag");
  expect((await confirm(pi, false))[0]).toContain("prompt sent by an extension]\nDeploy now.");
});
