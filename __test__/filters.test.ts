import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { compact } from "../lib/index.cjs";
import { bash, handleIn, projectRoot, sandbox } from "./support/pi.ts";

const KILN = `version = 1
signs = ["kilnctl v"]
noise = ['^probe \\w+ ']
keep = ['cracked']

[[examples]]
input = """
kilnctl v2
probe oak is steady
probe ivy is cracked
"""
output = """
kilnctl v2
probe ivy is cracked
"""
`;
const BROKEN = `version = 1\nsigns = ["x"]\nnoise = ['(']\n`;
const SHELVES = "alder birch cedar damson elder fir gorse hazel ivy juniper kauri larch maple oak".split(" ");
const OUTPUT = `kilnctl v2\n${SHELVES.map((name) => `probe ${name} reads a ${name === "ivy" ? "cracked" : "steady"} temperature\n`).join("")}done\n`;
const FILTERED = /^kilnctl v2\nprobe ivy reads a cracked temperature\ndone\n/;
const CHECK = bash("sh kilnctl.sh");

function kilnBox() {
  const box = sandbox();
  box.write("out.txt", OUTPUT);
  box.write("kilnctl.sh", "cat out.txt");
  const cli = (args, input = "") =>
    spawnSync(process.execPath, [join(projectRoot, "bin/pi-stow.js"), ...args], {
      cwd: box.cwd,
      env: { ...box.env, TMPDIR: process.env.TMPDIR },
      input,
      encoding: "utf8",
    });
  return { ...box, cli };
}

test("a user's filter applies, its original is stored, and a broken one beside it warns once", async () => {
  const box = kilnBox();
  box.write("../agent/stow/filters/kiln.toml", KILN);
  box.write("../agent/stow/filters/broken.toml", BROKEN);
  const fetch = ([text]) => ({ tool: "history_get", args: { entryId: handleIn(text) } });
  const run = await box.run({ steps: [CHECK, CHECK, fetch] });
  expect(run.results[0]).toMatch(FILTERED);
  expect(run.results[2]).toContain(OUTPUT.trimEnd());
  expect(run.stderr.match(/broken\.toml:3: bad pattern: unclosed group/g)).toHaveLength(1);
});

test("the report applies the user's filters to sessions from before they were written", async () => {
  const box = kilnBox();
  const { sessionFile } = await box.run({ steps: [CHECK] });
  const report = () => box.cli(["report", "--json", sessionFile]);
  expect(JSON.parse(report().stdout).total).toMatchObject({ compactedResults: 0, uncutCommands: [{}] });
  box.write("../agent/stow/filters/kiln.toml", KILN);
  box.write("../agent/stow/filters/broken.toml", BROKEN);
  const { stdout, stderr } = report();
  expect(JSON.parse(stdout).total).toMatchObject({ compactedResults: 1, uncutCommands: [] });
  expect(stderr).toMatch(/a filter is left out: .*broken\.toml:3/);
});

test("the model is told once how to get output uncut, also across a resume", async () => {
  const box = sandbox();
  const noisy = bash("yes 'the same line again' | head -200");
  const first = await box.run({ steps: [bash("echo short"), [noisy, noisy], noisy] });
  const resumed = await box.run({ session: first.sessionFile, steps: [noisy] });
  expect(first.results.filter((text) => text.includes("PI_STOW_RAW=1"))).toHaveLength(1);
  expect(resumed.results.at(-1)).not.toContain("PI_STOW_RAW");
});

test.each([
  [["--approve"], true],
  [["--no-approve"], false],
  [[], false],
])("with %j, a project's filter applies: %s", async (args, applies) => {
  const box = kilnBox();
  box.write(".pi/settings.json", "{}");
  box.write(".pi/stow/filters/kiln.toml", KILN);
  const { results } = await box.run({ args, steps: [CHECK] });
  expect(FILTERED.test(results[0])).toBe(applies);
});

test("compact() takes files, folders and text, and reports what it left out", async () => {
  const box = sandbox();
  const file = box.write("filters/kiln.toml", KILN);
  for (const filter of [file, join(box.cwd, "filters"), KILN]) {
    const result = await compact({ text: OUTPUT, filters: [filter, BROKEN], store: false, explain: true });
    expect(result.text).toMatch(FILTERED);
    expect(result.warnings).toEqual(["filters[1]:3: bad pattern: unclosed group"]);
    expect(result.cuts[0]).toMatchObject({ firstLine: 2, lastLine: 9, stage: "filter", isRemoved: true });
  }
});

test("pi-stow filter test passes a good filter, and shows what a bad one gives", () => {
  const box = kilnBox();
  expect(box.cli(["filter", "test"])).toMatchObject({ status: 2, stderr: expect.stringContaining("no .toml file") });
  box.write(".pi/stow/filters/kiln.toml", KILN.replaceAll("\n", "\r\n"));
  expect(box.cli(["filter", "test"])).toMatchObject({ status: 0, stdout: expect.stringMatching(/^ok .*example 1/) });
  const files = [box.write("a.toml", KILN.replace("['cracked']", "[]")), box.write("b.toml", BROKEN)];
  const { status, stdout } = box.cli(["filter", "test", ...files]);
  expect(status).toBe(1);
  expect(stdout).toMatch(/FAIL .*b\.toml:3: .*FAIL .*a\.toml: example 1.*cracked\n {2}Got:\n {4}\| kilnctl v2\n$/s);
});

test("pi-stow compact --explain gives the rule above the lines that it removes", () => {
  const box = kilnBox();
  box.write("kiln.toml", KILN);
  const { stdout } = box.cli(["compact", "--explain", "--filter", "kiln.toml"], OUTPUT);
  expect(stdout).toContain(" 1   kilnctl v2\n   # filter: kiln.toml:3 noise\n 2 - probe alder");
  expect(stdout).toContain("\n10   probe ivy reads a cracked temperature\n");
});
