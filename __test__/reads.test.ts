import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { writeIn } from "../scripts/scripted-pi/sandbox.ts";
import { slash } from "./support/commands.ts";
import { entriesOf, handleIn, sandbox } from "./support/pi.ts";

const step = (n) => `def step_${n}(x):\n\t# explains step ${n}\n\tx += ${n}  \n\treturn x\n\n`;
const source = (steps) => Array.from({ length: steps }, (_, n) => step(n)).join("");
const SOURCE = source(40);
const MINIMAL = { readCompaction: { enabled: true }, sourceCodeFilteringEnabled: true, sourceCodeFiltering: "minimal" };
const read = (path, more = {}) => ({ tool: "read", args: { path, ...more } });
const edit = (path, oldText) => ({ tool: "edit", args: { path, edits: [{ oldText, newText: "pass" }] } });

describe("reads", () => {
  test("a filtered read can be fetched back; short and ranged reads stay exact", async () => {
    const box = sandbox({ outputCompaction: MINIMAL });
    box.write("a.py", SOURCE);
    box.write("short.py", source(16));
    box.write("a.rb", SOURCE);
    const steps = [
      [read("a.py"), read("a.py", { offset: 1 }), read("a.py", { limit: 500 }), read("short.py"), read("a.rb")],
      ([first]) => ({ tool: "history_get", args: { entryId: handleIn(first), maxChars: 50_000 } }),
    ];
    const { results, sessionFile } = await box.run({ steps });
    expect(results[0]).toContain(SOURCE.replace(/\t# .*\n/g, "").trimEnd());
    expect(results.slice(1, 5)).toEqual([SOURCE, SOURCE, source(16), SOURCE]);
    expect(results[5]).toContain(SOURCE);
    const [before, after] = [SOURCE.length, results[0].length];
    expect(entriesOf(sessionFile).flatMap((entry) => entry.message?.details?.stow ?? [])).toEqual([
      { handle: handleIn(results[0]), before, after, stages: [{ name: "source", saved: before - after }] },
    ]);
  });

  test("an edit that misses gets the note, and the system prompt never changes", async () => {
    const box = sandbox({ outputCompaction: { ...MINIMAL, readCompaction: { enabled: false } } });
    box.write("a.py", SOURCE);
    box.write("unread.py", SOURCE);
    const pi = await box.rpc({ steps: [read("a.py")] });
    await pi.prompt("go");
    await slash(pi, "/stow set outputCompaction.readCompaction.enabled true");
    const asShown = "def step_3(x):\n\tx += 3";
    pi.model.remaining.push(read("./a.py"), edit("a.py", asShown), edit("unread.py", asShown));
    await pi.prompt("go");
    const [exact, filtered, missed, unrelated] = pi.model.results;
    expect(exact).toBe(SOURCE);
    expect(filtered).toContain(asShown);
    expect(missed).toMatch(/^Could not find.*was compacted.*offset and limit/s);
    expect(unrelated).not.toContain("compacted");
    expect(new Set(pi.model.requests.map(({ messages, tools }) => JSON.stringify([messages[0], tools]))).size).toBe(1);
  });
});

test("the limits name the omitted lines, which a ranged read returns, and spare pi's footer and AGENTS.md", async () => {
  const limits = { smartTruncate: { enabled: true, maxLines: 60 }, truncate: { maxChars: 1000 } };
  const box = sandbox({ outputCompaction: { readCompaction: { enabled: true }, ...limits } });
  const lines = Array.from({ length: 2500 }, (_, n) => `line ${n + 1} 한국어`);
  box.write("long.txt", lines.join("\n"));
  const rules = lines.slice(0, 500).join("\n");
  box.write("docs/AGENTS.md", rules);
  const gapIn = (text) =>
    text
      .match(/\[… \d+ lines cut: (\d+)-(\d+)\]/)
      .slice(1)
      .map(Number);
  const steps = [
    read("long.txt"),
    ([text]) => read("long.txt", { offset: gapIn(text)[0], limit: 1 }),
    read("docs/AGENTS.md"),
  ];
  const [cut, ranged, instructions] = (await box.run({ steps })).results;
  const [first, last] = gapIn(cut);
  expect(cut).toContain(`${lines[first - 2]}\n[… ${last - first + 1} lines cut: ${first}-${last}]\n${lines[last]}\n`);
  expect(cut).toMatch(/\n\n\[Showing lines 1-2000 of 2500\. Use offset=2001 to continue\.\]$/);
  expect(cut.split("\n").length).toBeLessThanOrEqual(60);
  expect(cut.length).toBeLessThanOrEqual(1000);
  expect(ranged.split("\n")[0]).toBe(lines[first - 1]);
  expect(instructions).toBe(rules);
});

test("skill files stay exact when that is set", async () => {
  const box = sandbox({ outputCompaction: { ...MINIMAL, preserveExactSkillReads: true } });
  const configured = box.write("tools/deploy/SKILL.md", "---\nname: deploy\ndescription: Deploys.\n---\nDeploy.");
  const linked = box.write("elsewhere/a.py", SOURCE);
  mkdirSync(join(box.agentDir, "skills"));
  symlinkSync(dirname(linked), join(box.agentDir, "skills/linked"));
  writeIn(box.env.HOME, ".agents/skills/x/a.py", SOURCE);
  const skills = [
    writeIn(box.agentDir, "skills/x/a.py", SOURCE),
    join(box.agentDir, "skills/linked/a.py"),
    "~/.agents/skills/x/a.py",
    box.write(".pi/skills/x/a.py", SOURCE),
    writeIn(box.root, ".agents/skills/x/a.py", SOURCE),
    box.write("tools/deploy/a.py", SOURCE),
  ];
  const steps = [[...skills, box.write(".pi/skills-old/a.py", SOURCE)].map((path) => read(path))];
  const { results } = await box.run({ steps, args: ["--skill", configured] });
  expect(results.map((text) => text === SOURCE)).toEqual([...skills.map(() => true), false]);
});

test("without history_get the marker gives a path, and reading that is exact", async () => {
  const outputCompaction = { ...MINIMAL, smartTruncate: { enabled: true, maxLines: 40 } };
  const box = sandbox({ outputCompaction, history: { enabled: false } });
  const steps = [read(box.write("a.py", SOURCE)), ([text]) => read(text.match(/Original: (.+)\]/)[1])];
  expect((await box.run({ steps })).results[1]).toBe(SOURCE);
});

test("if the original cannot be stored, the read is exact, with one warning", async () => {
  const box = sandbox({ outputCompaction: MINIMAL });
  writeIn(box.agentDir, "stow/store", "a file where the folder belongs");
  box.write("a.py", SOURCE);
  const run = await box.run({ steps: [read("a.py"), read("a.py")] });
  expect(run.results).toEqual([SOURCE, SOURCE]);
  expect(run.stderr).toMatch(/^pi-stow: a read is left as it is.*\n$/);
});
