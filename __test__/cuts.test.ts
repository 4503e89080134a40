import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { slash } from "./support/commands.ts";
import { bash, entriesOf, sandbox } from "./support/pi.ts";
import { hasTmux, startTerminal } from "./support/terminal.ts";

const LOG = Array.from({ length: 900 }, (_, row) =>
  row === 411
    ? `2026-01-05T09:00:01Z ERROR row 412: 통화 is unknown ${"wide ".repeat(20)}far-right\n`
    : `2026-01-05T09:00:01Z INFO imported row ${row + 1}\x1b]0;new title\x07\n`,
).join("");

function project() {
  const box = sandbox();
  box.write("import.log", LOG);
  box.write("import.sh", "cat import.log");
  const steps = [bash("sh import.sh --token=hunter2hunter2"), bash("echo small"), bash("yes again | head -300")];
  return { box, steps: [...steps, { text: "All done." }] };
}

test("without a screen, the list and a cut are text, and looking changes nothing", async () => {
  const { box, steps } = project();
  const pi = await box.rpc({ steps });
  expect(await slash(pi, "/stow cuts")).toBe("Nothing has been cut on this branch of the session.");
  await pi.prompt("go");
  const { sessionFile } = (await pi.send({ type: "get_state" })).data;
  const entries = entriesOf(sessionFile);

  expect((await slash(pi, "/stow cuts")).split("\n").slice(1)).toEqual([
    expect.stringMatching(/^1\. [\d,]+ → +[\d,]+ {2}bash sh import\.sh --token=\[REDACTED\]$/),
    expect.stringMatching(/^2\. +1,800 → +\d+ {2}bash yes again \| head -300$/),
  ]);
  const opened = await slash(pi, "/stow cuts 1");
  expect(opened).toMatch(/^\d+ of 900 lines removed or shortened\. Original: pi-stow get stow\d{15}$/m);
  expect(opened).toMatch(/^(\d{3}) - .*imported row \1$/m);
  expect(opened).toMatch(/^412 {3}.*ERROR row 412/m);
  expect(opened).toMatch(/^ {3} \+ \[Compacted.*history_get stow/m);
  expect(opened).not.toContain("\x1b");
  expect(await slash(pi, "/stow cuts 3")).toBe("/stow cuts takes a cut's number, from 1 to 2.");
  expect(entriesOf(sessionFile)).toEqual(entries);

  rmSync(join(box.agentDir, "stow/store"), { recursive: true });
  expect(await slash(pi, "/stow cuts 1")).toContain("is not in the store");
});

test.skipIf(!hasTmux)("in tmux, a cut opens, unfolds, scrolls and closes", async () => {
  const { box, steps } = project();
  const terminal = await startTerminal(box, { steps });
  await terminal.submit("go");
  await terminal.shows("All done.");
  await terminal.submit("/stow cuts");
  await terminal.shows(/1\. .*import\.sh.*\n.*→ 2\. .*yes again/);
  terminal.press("Up", "Enter");
  await terminal.shows(/- ⋯ \d+ more[\s\S]* 412 {3}.*ERROR row 412: 통화/);
  terminal.press("Right", "Right", "Right", "Right");
  await terminal.shows(/412 {3}.*far-right/);
  terminal.press("Left", "Left", "Left", "Left", "Enter");
  await terminal.shows(/ 20 - .*imported row 20\n/);
  terminal.press("NPage");
  await terminal.shows(/ 50 - .*imported row 50\n/);
  terminal.resize(40, 20);
  terminal.press("End");
  await terminal.shows(/\+ \[Compacted[\s\S]*100% · Arrows/);
  terminal.press("Escape");
  await terminal.shows(/→ 1\. /);
  terminal.press("Escape");
  await terminal.hides("Enter to open");
});
