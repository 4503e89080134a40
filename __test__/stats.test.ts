import { describe, expect, test } from "vitest";
import { newestSession } from "../scripts/scripted-pi/run.ts";
import { footerOf, slash } from "./support/commands.ts";
import { bash, entriesOf, handleIn, sandbox } from "./support/pi.ts";
import { done, idle, lines, meter, PRICED, read, UNCOMPACTED } from "./support/pruning.ts";
import { hasTmux, startTerminal } from "./support/terminal.ts";

const NOISY = "yes 'the same line again' | head -1000";
const PLAIN_SIZE = 20_000;

function rowOf(report, tool) {
  const cells = report.match(new RegExp(`^${tool} +(.*)$`, "m"))[1].split(/ +/);
  const [results, before, after, fetched, saved] = cells.map((cell) => Number(cell.replaceAll(",", "")));
  return { results, before, after, fetched, saved };
}

describe("statistics", () => {
  test("count from what pi would have sent, less fetch-backs, and hold no secret", async () => {
    const steps = [
      bash("yes 'the same line again' | head -1000000; true ./deploy --token=hunter2hunter2"),
      ([text]) => ({ tool: "history_get", args: { entryId: handleIn(text), maxChars: 10_000 } }),
    ];
    const pi = await sandbox().rpc({ steps });
    await pi.prompt("go");
    const report = await slash(pi, "/stow stats");
    const [sent, fetched] = pi.model.results.map((text) => text.length);
    const row = rowOf(report, "bash");
    expect(row).toMatchObject({ results: 1, after: sent, fetched, saved: row.before - sent - fetched });
    expect(fetched).toBeGreaterThan(9_000);
    expect(row.before).toBeLessThan(52_000);
    expect(report).toMatch(/an estimate.*^Stage +Removed\nrepeats +[\d,]+$/ms);
    expect(report).not.toContain("hunter2");
    expect(footerOf(pi)).toBe(`stow: ~${(Math.round(row.saved / 4) / 1000).toFixed(1)}k tokens saved`);
  });

  test("survive a resume, and so does clearing them", async () => {
    const box = sandbox();
    const { sessionFile: session } = await box.run({ steps: [bash(NOISY)] });
    const second = await box.rpc({ session, steps: [bash(NOISY)] });
    expect(rowOf(await slash(second, "/stow stats"), "bash")).toMatchObject({ results: 1, before: PLAIN_SIZE });
    expect(footerOf(second)).toMatch(/~5\.0k tokens saved/);
    await slash(second, "/stow clear-stats");
    expect(footerOf(second)).toBeUndefined();
    await second.prompt("again");
    await second.close();
    const third = await box.rpc({ session });
    expect(rowOf(await slash(third, "/stow stats"), "bash")).toMatchObject({ results: 1, before: PLAIN_SIZE });
    await slash(third, "/stow set outputCompaction.trackSavings false");
    expect(await slash(third, "/stow stats")).toMatch(/^Statistics are off/);
    expect(footerOf(third)).toBeUndefined();
  });

  test.skipIf(!hasTmux)("show in the terminal's footer, also after /reload", async () => {
    const terminal = await startTerminal(sandbox(), { steps: [bash(NOISY), { text: "Finished." }] });
    await terminal.submit("hello");
    await terminal.shows(/Finished\..*stow: ~5\.0k tokens saved/s);
    await terminal.submit("/reload");
    await terminal.shows(/Reloaded.*stow: ~5\.0k tokens saved/s);
    await terminal.submit("/rtk stats");
    await terminal.shows(/bash +1 +20,000/);
  });
});

test("opening the stored file counts as fetching back, and a loss is shown as one", async () => {
  const steps = [bash(NOISY), ([text]) => ({ tool: "read", args: { path: text.match(/Original: (.+)\]/)[1] } })];
  const pi = await sandbox({ history: { enabled: false } }).rpc({ steps });
  await pi.prompt("go");
  expect(rowOf(await slash(pi, "/stow stats"), "bash").saved).toBe(-pi.model.results[0].length);
  expect(footerOf(pi)).toMatch(/tokens extra$/);
});

test("a fork counts only its own branch", async () => {
  const box = sandbox();
  const pi = await box.rpc({ steps: [bash(NOISY), { text: "done" }, bash(NOISY)] });
  await pi.prompt("one");
  await pi.prompt("two");
  expect(rowOf(await slash(pi, "/stow stats"), "bash").results).toBe(2);
  const entryId = entriesOf(newestSession(box)).findLast((entry) => entry.message?.role === "user").id;
  await pi.send({ type: "fork", entryId });
  expect(rowOf(await slash(pi, "/stow stats"), "bash").results).toBe(1);
});

test("the footer shows pruning's net saving, counted from the last clearing", async () => {
  const box = sandbox(UNCOMPACTED);
  box.write("tiny.txt", "ok");
  box.write("a.txt", lines("a"));
  const steps = [read("a.txt"), ...idle(25), done, ...idle(5), done];
  const pi = await box.rpc({ steps, modelFields: PRICED, usageOf: meter().usageOf });
  async function netAfterPrompt() {
    await pi.prompt("go");
    const net = Number((await slash(pi, "/stow stats")).match(/Net saving: ([\d,]+)/)[1].replace(",", ""));
    expect(footerOf(pi)).toBe(`stow: pruning ~${(net / 1000).toFixed(1)}k tokens saved`);
    return net;
  }
  const first = await netAfterPrompt();
  await slash(pi, "/stow clear-stats");
  expect(footerOf(pi)).toBeUndefined();
  expect(await netAfterPrompt()).toBeLessThan(first);
});
