import { describe, expect, test } from "vitest";
import { claude } from "../scripts/scripted-pi/claude.ts";
import { slash } from "./support/commands.ts";
import { sandbox } from "./support/pi.ts";
import { done, lines, read } from "./support/pruning.ts";
import { hasTmux, startTerminal } from "./support/terminal.ts";

const RULE = "Amounts stay in minor units.";

/** A project, and the turns that read `count` files of it, the first being the largest. */
function project(count, config = {}) {
  const box = sandbox(config);
  const steps = Array.from({ length: count }, (_, n) => {
    box.write(`src/part${n}.ts`, lines(`part${n}`, n ? 400 : 900));
    return read(`src/part${n}.ts`, `call${n}`);
  });
  return { box, steps };
}

const numberIn = (text, pattern) => Number(pattern.exec(text)[1].replaceAll(",", ""));

test("/stow context says what fills the window, and pins last until they are removed", async () => {
  const { box, steps } = project(16);
  const server = claude("direct");
  const pi = await box.rpc({ server, steps: [...steps, done, done, ...steps, done] });
  expect(await slash(pi, "/stow context")).toMatch(/System prompt \d.*Cache: Empty/s);
  expect(await slash(pi, "/stow context 1")).toBe("This branch has no checkpoint yet.");
  await pi.prompt("Read them.");

  const shown = await slash(pi, "/stow context");
  const total = numberIn(shown, /about ([\d,]+) tokens/);
  const parts = ["Results", "Messages", "Tools", "System prompt"].map((name) => RegExp(`${name} ([\\d,]+)`));
  expect(Math.abs(parts.reduce((sum, part) => sum + numberIn(shown, part), 0) - total)).toBeLessThan(3);
  expect(total / server.prompts.at(-1).tokens).toBeCloseTo(1, 1);
  expect(shown).toMatch(/Cache: Warm for about \d+ minutes\.\nNext: A checkpoint .*: the saving/);
  expect(shown).toMatch(/now:\n[\d,]+ +dropped +src\/part0\.ts\n/);

  box.write("my notes.md", "The old wording.");
  box.write("large.txt", "x".repeat(240_000));
  expect(await slash(pi, `/stow pin ${RULE}`)).toMatch(/^Pinned/);
  expect(await slash(pi, '/stow pin @"my notes.md"')).toMatch(/^Pinned.*the file/);
  expect(await slash(pi, "/stow pin src/prat1.ts")).toMatch(/^There is no file src\/prat1\.ts/);
  expect(await slash(pi, "/stow pin src")).toMatch(/cannot be pinned/);
  expect(await slash(pi, "/stow pin large.txt")).toMatch(/24,?000/);
  expect(await slash(pi, "/stow pin")).toBe(`Pin 1: ${RULE}\nPin 2, file: my notes.md`);
  box.write("my notes.md", "The new wording.");
  await slash(pi, "/stow set pruning.maxContextTokens 80k");
  expect(await slash(pi, "/stow context")).toMatch(/of the limit of 80,000.*Next: A checkpoint at your next prompt/s);
  await pi.prompt("Again.");
  expect(server.prompts.at(-1).text).toContain(RULE);
  expect(await slash(pi, "/stow context 1")).toContain("The new wording.");

  expect(await slash(pi, "/stow unpin 3")).toMatch(/takes the number of a pin/);
  expect(await slash(pi, "/stow unpin 1")).toContain(RULE);
  await pi.prompt("Go on.");
  expect(server.prompts.at(-1).text).not.toContain(RULE);
  expect(server.prompts.at(-1).text).toContain("The new wording.");

  await slash(pi, "/stow set pruning.checkpoints false");
  expect(await slash(pi, "/stow context")).toContain("Next: No checkpoint. Checkpoints are off.");
});

test.each([
  ["the window's", null],
  ["the user's", 40_000],
  ["an exceeded", 10_000],
])("the bar is as full as the percentage says, of %s limit", async (_name, maxContextTokens) => {
  const { box, steps } = project(2);
  const pi = await box.rpc({ server: claude("direct"), steps: [...steps, done] });
  await pi.prompt("Read them.");
  if (maxContextTokens) await slash(pi, `/stow set pruning.maxContextTokens ${maxContextTokens}`);
  const shown = await slash(pi, "/stow context");
  const [, percent, limit, filled, free, label] = /(\d+)% of the limit of (\S+)\n([░▒▄▓█]*)(·*) (.*)/.exec(shown);
  expect(label).toBe(`limit ${limit}`);
  const cells = filled.length + free.length;
  expect(Math.abs(filled.length - (cells * Math.min(percent, 100)) / 100)).toBeLessThan(1);
  expect(percent > 100).toBe(maxContextTokens === 10_000);
});

describe.skipIf(!hasTmux)("in tmux", () => {
  test.each([
    [80, 24],
    [120, 40],
  ])("the screen fits %i columns and %i rows, and leads to checkpoints and pins", async (columns, rows) => {
    const { box, steps } = project(16);
    const small = steps.slice(1, 7);
    const terminal = await startTerminal(box, {
      server: claude("direct"),
      steps: [...small, { text: "Some are read." }, ...steps, { text: "All are read." }],
    });
    terminal.resize(columns, rows);
    await terminal.submit("Read some.");
    await terminal.shows("Some are read.");
    await terminal.submit("/stow prune");
    await terminal.shows(/not expected to\s+pay.*Yes +→ No/s);
    terminal.press("Enter");
    await terminal.shows("Nothing was changed.");

    await terminal.submit("Read all.");
    await terminal.shows("All are read.");
    await terminal.submit(`/stow pin ${RULE}`);
    await terminal.shows("Pinned.");
    await terminal.submit("/stow context");
    await terminal.shows(/Context +about.*█.*Cache +Warm.*Pin 1: Amounts.*dropped +src\/part0\.ts.*Escape to close/s);
    terminal.press("End");
    await terminal.shows(/Context +about.*→ +[\d,]+ +\w+ +src\/part\d+\.ts/s);
    terminal.press("Home", "Enter");
    await terminal.shows(/as it would be now +rows 1-.*→ Yes +No/s);
    terminal.press("End");
    await terminal.shows(/rows \d+-(\d+) of \1\b/);
    terminal.press("Enter");
    await terminal.shows("you asked for it");

    await terminal.submit("/stow context 1");
    await terminal.shows(/Checkpoint 1 of 1 +rows 1-/);
    terminal.press("q");
    await terminal.hides("Checkpoint 1 of 1");
    await terminal.submit("/stow context");
    await terminal.shows(/▄ Checkpoint \d.*The latest checkpoint.*Pin 1/s);
    if (terminal.screen().includes("as it would be now")) terminal.press("Down");
    terminal.press("Down");
    await terminal.shows("x to remove this pin");
    terminal.press("x");
    await terminal.shows(/The latest checkpoint, number 1[\s→]+Results/);
  });
});
