import { expect, test } from "vitest";
import { analyzeSession } from "../lib/index.cjs";
import { claude, ENDPOINTS } from "../scripts/scripted-pi/claude.ts";
import { newestSession } from "../scripts/scripted-pi/run.ts";
import { footerOf, slash } from "./support/commands.ts";
import { bash, entriesOf, handleIn, projectRoot, sandbox } from "./support/pi.ts";
import { lines, read } from "./support/pruning.ts";
import { hasTmux, startTerminal } from "./support/terminal.ts";

const NOISY = "yes 'the same line again' | head -1000";
const PLAIN_SIZE = 20_000;

function rowOf(report, tool) {
  const cells = report.match(new RegExp(`^${tool} +(.*)$`, "m"))[1].split(/ +/);
  const [results, before, after, fetched, saved] = cells.map((cell) => Number(cell.replaceAll(",", "")));
  return { results, before, after, fetched, saved };
}

/** Reads that fill a window of 60,000 tokens, so that there is a checkpoint. */
function fillingWindow(box) {
  const reads = [..."abcdefghijklmnopqrst"].map((name) => read(box.write(`${name}.txt`, lines(name, 220)), name));
  return { server: claude("direct"), modelFields: { contextWindow: 60_000 }, steps: [...reads, { text: "Finished." }] };
}

test("the footer, the statistics and the report give one figure, and a checkpoint's miss has its cost", async () => {
  const box = sandbox();
  const launch = fillingWindow(box);
  const pi = await box.rpc({ ...launch, steps: [{ text: "Hello." }, ...launch.steps] });
  await pi.prompt("hello");
  expect(footerOf(pi)).toMatch(/^stow: \$0\.0\d\d, \d+% more than plain pi \(~\$0\.0\d\d\)$/);
  expect(await slash(pi, "/stow stats")).toMatch(/a loss of \$0\.00\d\..*tool definitions +\$0\.00/s);

  await pi.prompt("go");
  const models = [{ ...ENDPOINTS.direct, ...launch.modelFields, provider: "mock" }];
  const { total } = await analyzeSession({ paths: [newestSession(box)], models });
  const billed = Object.values(launch.server.dollars).reduce((sum, dollars) => sum + dollars);
  expect(total.stowedDollars).toBeCloseTo(billed, 6);
  const [spent, plain] = footerOf(pi).match(/(?<=\$)[\d.]+/g);
  expect(Number(spent)).toBeCloseTo(total.stowedDollars, 2);
  expect(Number(plain)).toBeCloseTo(total.plainDollars, 2);
  const report = await slash(pi, "/stow stats");
  expect(report).toContain(`This branch cost $${spent} in 22 requests, with ${total.recorded.checkpoints} checkpoint`);
  expect(report).toContain(`Plain pi would have cost about $${plain}`);
  expect(report.match(/^checkpoint +\d+ +[\d,]+ +\$0\.\d+$/gm)).toHaveLength(total.recorded.checkpoints);
});

test("cuts count from what pi would have sent, less fetch-backs, follow a fork and hold no secret", async () => {
  const box = sandbox();
  const steps = [
    bash("yes 'the same line again' | head -1000000; true ./deploy --token=hunter2hunter2"),
    ([text]) => ({ tool: "history_get", args: { entryId: handleIn(text), maxChars: 10_000 } }),
    { text: "done" },
    bash(NOISY),
  ];
  const pi = await box.rpc({ steps });
  await pi.prompt("one");
  const report = await slash(pi, "/stow stats");
  const [sent, fetched] = pi.model.results.map((text) => text.length);
  const row = rowOf(report, "bash");
  expect(row).toMatchObject({ results: 1, after: sent, fetched, saved: row.before - sent - fetched });
  expect(fetched).toBeGreaterThan(9_000);
  expect(row.before).toBeLessThan(52_000);
  expect(report).toMatch(/^1 request for a note, or to get something back .*^Stage +Removed\nrepeats +[\d,]+$/ms);
  expect(report).not.toContain("hunter2");
  expect(footerOf(pi)).toMatch(/^stow: [\d.]+k? tokens, /);

  await pi.prompt("two");
  expect(rowOf(await slash(pi, "/stow stats"), "bash").results).toBe(2);
  const entryId = entriesOf(newestSession(box)).findLast((entry) => entry.message?.role === "user").id;
  await pi.send({ type: "fork", entryId });
  expect(rowOf(await slash(pi, "/stow stats"), "bash").results).toBe(1);
});

test("the figures survive a resume, and so does clearing them", async () => {
  const box = sandbox({ history: { enabled: false } });
  const first = await box.rpc({ steps: [bash(NOISY), { text: "done" }, bash(NOISY), openOriginal] });
  await first.prompt("go");
  await slash(first, "/stow clear-stats");
  expect(footerOf(first)).toBeUndefined();
  await first.prompt("again");
  const footer = footerOf(first);
  await first.close();

  const second = await box.rpc({ session: newestSession(box) });
  const row = rowOf(await slash(second, "/stow stats"), "bash");
  expect(row).toMatchObject({ results: 1, before: PLAIN_SIZE, saved: -first.model.results[1].length });
  expect(footerOf(second)).toBe(footer);
  await slash(second, "/stow set outputCompaction.trackSavings false");
  expect(await slash(second, "/stow stats")).toMatch(/^Statistics are off/);
  expect(footerOf(second)).toBeUndefined();

  /** Without `history_get`, this is how the model fetches back. */
  function openOriginal(results) {
    return { tool: "read", args: { path: results.at(-1).match(/Original: (.+)\]/)[1] } };
  }
});

test.skipIf(!hasTmux)("the footer and the statistics fit 80 and 120 columns, also after /reload", async () => {
  const box = sandbox();
  const terminal = await startTerminal(box, fillingWindow(box));
  const footer = /stow: \$[\d.]+, .* plain pi \(~\$[\d.]+\)/;
  await terminal.submit("go");
  await terminal.shows(/Finished\./);
  await terminal.submit("/reload");
  await terminal.shows(/Reloaded/);
  await terminal.submit("/rtk stats");
  for (const columns of [80, 120]) {
    terminal.resize(columns, 40);
    await terminal.shows(/This branch cost .* checkpoints?\. *\n.*\n.*\n *\n +Included +Cost/);
    await terminal.shows(/Cache miss +Request +Tokens sent again +Cost *\n +checkpoint +\d+ +[\d,]+ +\$[\d.]+/);
    await terminal.shows(footer);
  }
});

test("on a subscription the footer says that its dollars are list prices", async () => {
  const box = sandbox();
  const subscribed = box.write(
    "subscribed.ts",
    `export default (pi) => pi.on("session_start", (_, ctx) => { ctx.modelRegistry.isUsingOAuth = () => true; });`,
  );
  const pi = await box.rpc({ server: claude("direct"), extensions: [subscribed, projectRoot] });
  await pi.prompt("hello");
  expect(footerOf(pi)).toMatch(/^stow: \$[\d.]+ at list prices \(sub\), /);
});

test.each([
  [true, /Warm for about (1 hour|60 minutes)/],
  [false, /Warm for about 5 minutes/],
])("long retention counts only if the model's entry allows it: %s", async (supportsLongCacheRetention, warm) => {
  const modelFields = { compat: { ...ENDPOINTS.direct.compat, supportsLongCacheRetention } };
  const pi = await sandbox().rpc({ server: claude("direct"), modelFields, env: { PI_CACHE_RETENTION: "long" } });
  await pi.prompt("hello");
  expect(await slash(pi, "/stow context")).toMatch(warm);
});
