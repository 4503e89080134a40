import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { play } from "../bench/replay/agent.ts";
import { generatedSession } from "../bench/replay/generated.ts";
import { replayOf } from "../bench/replay/script.ts";
import { analyzeSession } from "../lib/index.cjs";
import { CATALOGUE, catalogue } from "../scripts/prices.ts";
import { ENDPOINTS } from "../scripts/scripted-pi/claude.ts";
import { writeIn } from "../scripts/scripted-pi/sandbox.ts";
import { projectRoot, sandbox } from "./support/pi.ts";
import { lines } from "./support/pruning.ts";

const OPUS = "claude-opus-5-5";
const jsonl = (entries) => entries.map((entry) => `${JSON.stringify(entry)}\n`).join("");

/** A format 1 session with one turn for each `[tool, arguments, output]`. Other items are entries. */
function session(items, { model = "m", secondsApart = 1, start = 0, usage = undefined } = {}) {
  const entries = items.flatMap((item, turn) => {
    if (!Array.isArray(item)) return [item];
    const [name, args, text] = item;
    const entry = (message) => ({ type: "message", timestamp: new Date(start + turn * secondsApart * 1e3), message });
    const call = { type: "toolCall", id: `c${turn}`, name, arguments: args };
    return [
      entry({ role: "assistant", provider: "house", model, usage, content: [call] }),
      entry({ role: "toolResult", toolCallId: `c${turn}`, toolName: name, content: [{ type: "text", text }] }),
    ];
  });
  return jsonl([{ type: "session", id: `s${start}`, cwd: "/app" }, ...entries]);
}

const reads = (count) => Array.from({ length: count }, (_, file) => ["read", { path: `${file}.ts` }, lines(file, 400)]);

function runReport(args, env = {}) {
  const command = [join(projectRoot, "bin/pi-stow.js"), "report", ...args];
  return spawnSync(process.execPath, command, { encoding: "utf8", env: { FORCE_COLOR: "0", ...env } });
}

const expectNear = (found, expected, tolerance) => expect(Math.abs(found / expected - 1)).toBeLessThan(tolerance);

test.each(["direct", "kimi"])("the report and the footer agree with the real pi on %s", async (endpoint) => {
  const paths = [sandbox().write("recording.jsonl", generatedSession(7))];
  const plain = await play(sandbox(), replayOf(paths[0]), endpoint);
  const stowed = await play(sandbox(), replayOf(paths[0]), endpoint, plain);
  expect(stowed.detours).toBeGreaterThan(0);

  const model = ENDPOINTS[endpoint];
  const { total } = await analyzeSession({ paths, model: model.id, models: [model] });
  expectNear(total.plainDollars, plain.dollars, 0.08);
  expect(Math.abs(total.checkpoints - stowed.checkpoints)).toBeLessThanOrEqual(1);
  expect(Math.abs(total.detours - stowed.detours - stowed.noteRequests)).toBeLessThanOrEqual(2);
  expect(Math.abs(total.stowedDollars / total.plainDollars - stowed.dollars / plain.dollars)).toBeLessThan(0.06);

  // What ran with pi-stow is not replayed, so these are the footer's figures.
  const ran = (await analyzeSession({ paths: [stowed.sessionFile], models: [{ ...model, provider: "mock" }] })).total;
  expect(ran).toMatchObject({ replayedTurns: 0, recorded: { checkpoints: ran.checkpoints } });
  expect(ran.checkpoints).toBeGreaterThan(0);
  expectNear(ran.stowedDollars, stowed.dollars, 0.02);
  expectNear(ran.plainDollars, plain.dollars, 0.15);
});

test("a short session costs plain pi plus the tool definitions, and a long one less", async () => {
  const box = sandbox();
  async function share(turns, options = {}) {
    const { total } = await analyzeSession({ paths: [box.write("s.jsonl", session(reads(turns)))], ...options });
    return total.stowedCost / total.plainCost;
  }
  for (const uncut of [await share(4), await share(60, { pruning: false }), await share(60, { checkpoints: false })]) {
    expect(uncut).toBeGreaterThan(1);
    expect(uncut).toBeLessThan(1.07);
  }
  expect(await share(100)).toBeLessThan(0.7);
  expect(readdirSync(box.cwd)).toEqual(["s.jsonl"]);
});

test("pauses, compactions and edits out of view are counted", async () => {
  const edit = (file) => ["edit", { path: `${file}.ts`, oldText: `\n${file} 7 ---`, newText: "x" }, "ok"];
  const compaction = { type: "compaction", summary: "So far.", firstKeptEntryIndex: 2 * 60 + 1 };
  const items = [...reads(60), edit(10), edit(59), compaction, edit(58), edit(57)];
  const paths = [sandbox().write("s.jsonl", session(items, { model: `anthropic/${OPUS}`, secondsApart: 400 }))];
  const paused = await analyzeSession({ paths });
  const ideal = await analyzeSession({ paths, idealCache: true });
  expect(paused.total.plainCost).toBeGreaterThan(5 * ideal.total.plainCost);
  // One for the note, and one to read 10.ts again.
  expect(paused.total.detours).toBe(2);
  expect(ideal.sessions[0].plainContext.at(-1)).toBeLessThan(2_000);
});

test("turns that a fork copied count once in each format, and --since counts from a time", async () => {
  const at = (minute) => new Date(Date.UTC(2026, 0, 1, 0, minute)).toISOString();
  const said = (turn) => [{ type: "text", text: `Step ${turn} is done.` }];
  const formats = {
    pi: (id, turns) => [
      { type: "session", version: 3, id, cwd: "/app" },
      ...turns.map((turn) => ({
        ...{ type: "message", id: `e${turn}`, parentId: `e${turn - 1}`, timestamp: at(turn) },
        message: { role: "assistant", content: said(turn) },
      })),
    ],
    claude: (sessionId, turns) =>
      turns.map((turn) => ({
        ...{ type: "assistant", sessionId, cwd: "/app", uuid: `u${turn}`, timestamp: at(turn) },
        message: { id: `m${turn}`, role: "assistant", content: said(turn) },
      })),
    codex: (id, turns) =>
      [
        ["session_meta", { id, cwd: "/app", forked_from_id: id === "b" ? "a" : undefined }],
        ...turns.flatMap((turn) => [
          ["response_item", { type: "message", role: "user", content: [{ text: `Do ${turn}.` }] }, turn],
          ["response_item", { type: "message", role: "assistant", content: said(turn) }, turn],
        ]),
      ].map(([type, payload, turn = 0]) => ({ timestamp: at(id === "b" ? 4 : turn), type, payload })),
  };
  for (const [name, format] of Object.entries(formats)) {
    const box = sandbox();
    box.write("a.jsonl", jsonl(format("a", [1, 2, 3])));
    box.write("b.jsonl", jsonl(format("b", [1, 2, 3, 4])));
    const paths = [box.cwd];
    expect((await analyzeSession({ paths })).total, name).toMatchObject({ turns: 4, copiedTurns: 3 });
    expect((await analyzeSession({ paths, since: at(3) })).total.turns, name).toBe(2);
    expect((await analyzeSession({ paths, since: at(4) })).sessions, name).toHaveLength(1);
  }
});

test("bad input is named, progress ends at the total, and an abort rejects", async () => {
  const box = sandbox();
  const notes = box.write("notes.jsonl", "{}\n");
  const good = box.write("deep/s.jsonl", `${session(reads(3))}{"type":"message","mess`);
  const seen = [];
  const report = await analyzeSession({ paths: [box.cwd], onProgress: (progress) => seen.push(progress) });
  expect(report).toMatchObject({ sessions: [{ path: good }], skippedFiles: [{ path: notes }], total: { turns: 3 } });
  expect(seen.at(-1)).toEqual({ doneBytes: readFileSync(good).length, totalBytes: readFileSync(good).length });
  await expect(analyzeSession(notes)).rejects.toThrow("is not a pi session");
  await expect(analyzeSession(join(box.cwd, "gone"))).rejects.toThrow("gone");
  await expect(analyzeSession({ paths: [good], keepTurns: 0 })).rejects.toThrow("keepTurns");
  await expect(analyzeSession({ paths: [good], model: "opus" })).rejects.toThrow(/not "opus".* claude-opus-5-5/);
  await expect(analyzeSession({ paths: [good], signal: AbortSignal.abort() })).rejects.toThrow("aborted");
  expect(runReport([good, "--since", "7d"]).stderr).toContain("There are no sessions with turns since 7d in");
});

test("the report draws bars and a chart, and prints no stored escape code and no argument", () => {
  const box = sandbox();
  const survey = ["bash", { command: "cd /app && ./survey.sh --token=hunter2 | head -99" }, lines("row", 99)];
  box.write("long.jsonl", session([["\x1b]0;title\x07paint\x9b2J\x1b[31m", {}, lines("x")], survey, ...reads(60)]));
  box.write("empty.jsonl", session([]));
  const text = runReport([box.cwd]).stdout;
  const json = runReport([box.cwd, "--json"]).stdout;
  expect(text).toMatch(/^2 sessions: 62 turns\n/);
  expect(text).toMatch(/tool results +\d+% +[\d.]+M █+/);
  expect(text).toMatch(/┤ +░+\n/);
  expect(text).toMatch(/did not shrink\n +survey\.sh/);
  expect(text).toMatch(/in tokens at the input price\n.*\n +with pi-stow +\d\d% /);
  expect(text).toContain("  paint");
  expect(Math.max(...text.split("\n").map((line) => line.length))).toBeLessThanOrEqual(80);
  expect(JSON.parse(json).total.turns).toBe(62);
  for (const output of [text, json]) expect(output.replaceAll("\n", "")).not.toMatch(/\p{Cc}|hunter2/u);
  expect(runReport([box.cwd], { FORCE_COLOR: "1" }).stdout).toContain("\x1b[32m█");
  expect(runReport([join(box.cwd, "empty.jsonl")]).stdout).toContain("nothing to replay");
});

test("what was recorded stands apart, and sessions are listed by the figure shown", () => {
  const box = sandbox();
  const usage = { cacheRead: 100, cacheWrite: 9_900, output: 10, cost: { total: 0.5 } };
  box.write("cheap.jsonl", session(reads(8), { model: "claude-haiku-5-5" }));
  box.write("dear.jsonl", session(reads(3), { model: OPUS, usage, secondsApart: 600, start: 1e9 }));
  const { stdout } = runReport([box.cwd]);
  expect(stdout).toMatch(/Recorded\n +Spent: \$1\.50 in 3 turns\n.*\n.*\n? +pause +1 +\$0\.\d\d\n/);
  expect(stdout).toMatch(/Estimated: the whole bill\n +plain pi +100% +\$[\d.]+ █/);
  expect(stdout).toMatch(/dear\.jsonl.*\n +cheap\.jsonl/);
});

test("the installed pi's entry for a model wins, and reading it writes nothing", () => {
  const box = sandbox();
  const cost = { input: 400, output: 2_000, cacheRead: 20, cacheWrite: 500 };
  const house = { baseUrl: "http://127.0.0.1:9", api: "openai-completions", apiKey: "k", models: [{ id: OPUS, cost }] };
  writeIn(box.agentDir, "models.json", { providers: { house } });
  const args = [box.write("s.jsonl", session(reads(3), { model: OPUS })), "--json"];
  const dollars = (env) => JSON.parse(runReport(args, { ...box.env, ...env }).stdout).total.plainDollars;
  const withPi = [join(projectRoot, "node_modules/.bin"), process.env.PATH].join(delimiter);
  expectNear(dollars({ PATH: withPi }), 100 * dollars({ PATH: "" }), 0.001);
  expect(readdirSync(box.agentDir).sort()).toEqual(["models.json", "stow"]);
});

test("the built-in prices are those of pi's catalogue: run `node scripts/prices.ts`", () => {
  expect(readFileSync(CATALOGUE, "utf8")).toBe(catalogue());
});

test("a session without prices is not shown as free", () => {
  const box = sandbox();
  const paths = [OPUS, "house-model"].map((model) =>
    box.write(`${model}.jsonl`, session(reads(model === OPUS ? 9 : 3), { model })),
  );
  expect(runReport(paths, box.env).stdout).toMatch(/house-model.* no prices$/m);
});
