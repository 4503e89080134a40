import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, entriesOf, handleIn, projectRoot, sandbox } from "./support/pi.ts";

const word = (n) => [...n.toString(26)].map((digit) => String.fromCharCode(97 + Number.parseInt(digit, 26))).join("");
/** Lines that no stage can fold. */
const prose = (count) =>
  Array.from({ length: count }, (_, n) => `step ${word(n)} of the long job went on as planned\n`).join("");
const stored = (box, handle) =>
  readFileSync(join(box.agentDir, "stow/store/v1/objects", handle.slice(-2), handle), "utf8");
const resultsOf = (run) =>
  entriesOf(run.sessionFile).flatMap(({ message }) => (message?.role === "toolResult" ? [message] : []));
const anyHandleIn = (text) => text.match(/stow\d{15}/)?.[0];
const REPEATS = "yes 'the same line again' | head -200";

test("output that pi cut is read from its file, stored whole, and keeps its error and status", async () => {
  const box = sandbox();
  const output = `one\ntwo\npay.c:4:9: error: 'tax' undeclared\n${prose(2500)}FATAL: disk is full\n${prose(2600)}`;
  box.write("out.txt", output);
  box.write("job.sh", "cat out.txt");
  const run = await box.run({
    steps: [bash("sh job.sh; exit 2"), bash("sh job.sh; echo last words; sleep 60", { timeout: 3 })],
  });
  const [failed, timedOut] = run.results;
  expect(failed).toContain("pay.c:4:9: error: 'tax' undeclared");
  expect(failed).toContain("FATAL: disk is full");
  expect(failed).toMatch(/\n\nCommand exited with code 2$/);
  expect(failed.length).toBeLessThanOrEqual(12_000);
  expect(stored(box, anyHandleIn(failed))).toBe(output);
  expect(timedOut).toMatch(/last words\n(?:.*RAW.*\n)?.*stow\d+\]\n\nCommand timed out after 3 seconds$/);

  const [{ details, isError }] = resultsOf(run);
  expect(isError).toBe(true);
  expect(details.stow).toMatchObject({ handle: anyHandleIn(failed), after: [...failed].length });
  expect(details.stow.before).toBeLessThan(52_000);
  const saved = details.stow.stages.reduce((sum, stage) => sum + stage.saved, 0);
  expect(saved).toBe(details.stow.before - details.stow.after);
});

test("noise goes; data, short output and PI_STOW_RAW stay; a lookalike footer reads nothing", async () => {
  const box = sandbox();
  const config = "\tretry = 3  \n# error: \x1b[31mkept\x1b[0m\r\n".repeat(60);
  box.write("cfg.py", config);
  box.write(
    "blob",
    Uint8Array.from({ length: 3000 }, (_, n) => (n * 37) % 256),
  );
  const secret = box.write("pi-bash-0123456789abcdef.log", "TOP SECRET\ntail");
  const lookalike = `tail\n\n[Showing lines 1-2 of 9. Full output: ${secret}]`;
  const commands = [
    REPEATS,
    `PI_STOW_RAW=1 ${REPEATS}`,
    "sed -n 1,200p cfg.py",
    "printf '\\033[32mgreen\\033[0m\\n'",
    "cat blob",
    `printf '%s' '${lookalike}'`,
  ];
  const { results } = await box.run({ steps: [commands.map((command) => bash(command))] });
  expect(results).toEqual([
    expect.stringMatching(
      /^the same line again\n\[previous line repeated 199 more times\]\n(?:.*RAW.*\n)?.*stow\d+\]$/,
    ),
    "the same line again\n".repeat(200),
    config,
    "green\n",
    expect.stringMatching(/^\[Binary output, \d+ characters\]\n(?:.*RAW.*\n)?.*stow\d+\]$/),
    lookalike,
  ]);
});

test("a fork fetches the same bytes as the session that compacted them", async () => {
  const box = sandbox();
  const output = `\ttabbed  \n한국어\n${"the same line again\n".repeat(200)}end\n`;
  box.write("out.txt", output);
  box.write("job.sh", "cat out.txt");
  const first = await box.run({ steps: [bash("sh job.sh")] });
  const steps = [{ tool: "history_get", args: { entryId: handleIn(first.results[0]) } }];
  const fork = await box.run({ args: ["--fork", first.sessionFile], steps });
  const resumed = await box.run({ session: first.sessionFile, steps });
  expect(entriesOf(fork.sessionFile)[0].parentSession).toBe(first.sessionFile);
  expect(fork.results.at(-1)).toContain(output);
  expect(fork.results.at(-1)).toBe(resumed.results.at(-1));
});

test("without history_get, the marker gives a file that holds the original", async () => {
  const { results } = await sandbox().run({ args: ["--tools", "bash"], steps: [bash(REPEATS)] });
  expect(handleIn(results[0])).toBeUndefined();
  expect(readFileSync(results[0].match(/Original: (.+)\]/)[1], "utf8")).toBe("the same line again\n".repeat(200));
});

test("if the original cannot be stored, nothing is cut and there is one warning", async () => {
  const box = sandbox();
  box.write("../agent/stow/store", "a file in the folder's place");
  const run = await box.run({ steps: [bash(REPEATS), bash(REPEATS)] });
  expect(run.results).toEqual(Array(2).fill("the same line again\n".repeat(200)));
  expect(run.stderr.match(/compaction failed/g)).toHaveLength(1);
});

test.each(["before", "after"])("beside pi-rtk-optimizer, loaded %s us, output is compacted once", async (order) => {
  const box = sandbox();
  const optimizer = box.write(
    "optimizer.ts",
    `export default (pi) => {
        pi.registerCommand("rtk", { description: "stand-in", handler: async () => {} });
        pi.on("tool_result", ({ content }) => ({ content: [{ type: "text", text: content[0].text.slice(0, 2000) }] }));
      };`,
  );
  const extensions = order === "before" ? [optimizer, projectRoot] : [projectRoot, optimizer];
  const run = await box.run({ extensions, steps: [bash(REPEATS)] });
  expect(run.results).toEqual(["the same line again\n".repeat(100)]);
  expect(run.stderr.match(/pi-rtk-optimizer is loaded/g)).toHaveLength(1);
});

test("streamed output shows the last state of a progress bar, without escapes", async () => {
  const pi = await sandbox().rpc({
    steps: [bash("printf '\\033[1mcopy 1%%\\rcopy 99%%\\033[0m\\n'; sleep 1")],
  });
  await pi.prompt("go");
  const updates = pi.events.filter((event) => event.type === "tool_execution_update");
  expect(updates.at(-1).partialResult.content[0].text).toBe("copy 99%\n");
});
