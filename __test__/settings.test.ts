import { lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import fc from "fast-check";
import { Value } from "typebox/value";
import { describe, expect, test } from "vitest";
import { stowPaths } from "../lib/paths.cjs";
import { loadSettings } from "../lib/settings/file.ts";
import { EXAMPLE, JSON_SCHEMA } from "../lib/settings/json-schema.ts";
import { resetSettings, saveSetting } from "../lib/settings/save.ts";
import { allSettings, DEFAULT_SETTINGS, valueAt } from "../lib/settings/schema.ts";
import { writeIn } from "../scripts/scripted-pi/sandbox.ts";
import { bash, sandbox } from "./support/pi.ts";

const LEGACY = "extensions/pi-rtk-optimizer/config.json";

function home(content?) {
  const box = sandbox();
  const paths = stowPaths(box.agentDir);
  const write = (text) => writeIn(box.agentDir, "stow/config.json", text);
  if (content === undefined) rmSync(paths.state, { recursive: true });
  else write(content);
  return { box, paths, write, load: () => loadSettings(paths), text: () => readFileSync(paths.config, "utf8") };
}

const nest = (key, value) => key.split(".").reduceRight((inner, name) => ({ [name]: inner }), value);

describe("the table", () => {
  test("gives the shipped example and schema", async () => {
    await expect(`${JSON.stringify(EXAMPLE, null, 2)}\n`).toMatchFileSnapshot("../config/config.example.json");
    await expect(`${JSON.stringify(JSON_SCHEMA, null, 2)}\n`).toMatchFileSnapshot("../config/config.schema.json");
    expect(home(EXAMPLE).load()).toMatchObject({ settings: DEFAULT_SETTINGS, problems: [], unknownKeys: [] });
  });

  test("has pi-rtk-optimizer's keys and defaults", () => {
    expect(home().load().settings).toMatchObject({
      ...{ enabled: true, mode: "rewrite", guardWhenRtkMissing: true, showRewriteNotifications: true },
      outputCompaction: {
        ...{ enabled: true, stripAnsi: true, readCompaction: { enabled: false }, sourceCodeFilteringEnabled: false },
        ...{ preserveExactSkillReads: false, sourceCodeFiltering: "none", aggregateTestOutput: true },
        ...{ filterBuildOutput: true, compactGitOutput: true, aggregateLinterOutput: true, groupSearchOutput: true },
        ...{ trackSavings: true, smartTruncate: { enabled: false, maxLines: 220 } },
        truncate: { enabled: true, maxChars: 12000 },
      },
    });
  });

  test("the schema and the loader accept the same values", () => {
    const { write, load } = home();
    const values = [true, null, "", "off", "minimal", "https://a.test", [], ["a"], [1], {}, 1.5];
    for (const [key, setting] of allSettings()) {
      const edges = setting.kind === "number" ? [setting.min - 1, setting.min, setting.max, setting.max + 1] : [];
      for (const value of [...values, ...edges]) {
        write(nest(key, value));
        expect(load().problems.length === 0, `${key}: ${value}`).toBe(Value.Check(JSON_SCHEMA, nest(key, value)));
      }
      expect(setting.label.length).toBeLessThanOrEqual(30);
    }
  });
});

describe("loading", () => {
  test.each([
    ["a BOM", '\ufeff{"mode": "suggest"}'],
    ["UTF-16", Buffer.from('\ufeff{"mode": "suggest"}', "utf16le")],
    ["comments and a trailing comma", '// mine\n{ /* why */ "mode": "suggest", }'],
  ])("accepts %s", (_name, content) => {
    expect(home(content).load()).toMatchObject({ settings: { mode: "suggest" }, problems: [] });
  });

  test("a wrong value is named with its range, and switches off its feature only", () => {
    const { settings, problems } = home({ outputCompaction: { truncate: { maxChars: 5 } }, mode: "sugest" }).load();
    expect(problems.join(" ")).toContain("mode must be one of rewrite, suggest, off");
    expect(problems.join(" ")).toContain(
      "outputCompaction.truncate.maxChars must be a whole number from 1000 to 200000",
    );
    expect(settings).toMatchObject({ mode: "off", outputCompaction: { enabled: false }, web: { enabled: true } });
    expect(home({ enabled: "false" }).load().settings.enabled).toBe(false);
    expect(home({ web: false }).load().settings.web.enabled).toBe(false);
    expect(DEFAULT_SETTINGS.web.enabled).toBe(true);
  });

  test("pi-rtk-optimizer's file counts until ours exists, and the first save carries it over", () => {
    const { box, paths, load } = home();
    const legacy = writeIn(box.agentDir, LEGACY, '{"mode":"suggest"}');
    expect(load()).toMatchObject({ settings: { mode: "suggest" }, source: legacy });
    saveSetting(paths, "pruning.keepTurns", 20);
    expect(readFileSync(legacy, "utf8")).toBe('{"mode":"suggest"}');
    writeIn(box.agentDir, LEGACY, { mode: "off" });
    expect(load()).toMatchObject({ settings: { mode: "suggest", pruning: { keepTurns: 20 } }, source: paths.config });
  });

  test("no bytes make it throw", () => {
    const { write, load } = home();
    const property = fc.property(fc.oneof(fc.uint8Array(), fc.json(), fc.string()), (content) => {
      write(content);
      const { settings, problems } = load();
      expect(settings.enabled).toBe(problems.length === 0);
    });
    fc.assert(property, { seed: 1 });
  });
});

describe("saving", () => {
  test("keeps comments, unknown keys, the link and the mode, and leaves no draft", () => {
    const { box, paths, load, text } = home();
    const real = box.write(
      "dotfiles/stow.json",
      '{\n  // mine\n  "future": 9007199254740993,\n  "web": { "x": 1, },\n}',
    );
    const { mode } = statSync(real);
    mkdirSync(paths.state);
    symlinkSync(real, paths.config);
    saveSetting(paths, "web.enabled", false);
    expect(text()).toContain('// mine\n  "future": 9007199254740993');
    expect(load()).toMatchObject({ settings: { web: { enabled: false } }, unknownKeys: ["future", "web.x"] });
    expect([lstatSync(paths.config).isSymbolicLink(), statSync(real).mode]).toEqual([true, mode]);
    expect(readdirSync(`${box.cwd}/dotfiles`)).toEqual(["stow.json"]);
  });

  test.each(['{"mode": "off"\n"enabled": true}', "[]", '{"mode": "off", "mode": "off"}'])("refuses %j", (content) => {
    const { paths, text } = home(content);
    expect(() => saveSetting(paths, "mode", "suggest")).toThrow(/left as it is|twice/);
    expect(() => resetSettings(paths)).toThrow(/left as it is|twice/);
    expect(text()).toBe(content);
  });

  test("any series of changes reads back, and reset undoes it", () => {
    const { paths, write, load } = home();
    const starts = ["", "// nothing yet", "{}", '{\r\n\t"x": [1,], // c\r\n}', '{"outputCompaction":{"y":1,/*c*/},}'];
    const flags = allSettings().flatMap(([key, { kind }]) => (kind === "flag" ? [key] : []));
    const changes = fc.array(fc.tuple(fc.constantFrom(...flags), fc.boolean()), { maxLength: 5 });
    const property = fc.property(fc.constantFrom(...starts), changes, (start, chosen) => {
      write(start);
      const { unknownKeys } = load();
      for (const [key, value] of chosen) saveSetting(paths, key, value);
      for (const [key, value] of new Map(chosen)) expect(valueAt(load().settings, key)).toBe(value);
      resetSettings(paths);
      expect(load()).toMatchObject({ settings: DEFAULT_SETTINGS, problems: [], unknownKeys });
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test("reset repairs wrong values and says what they were", () => {
    const { paths, load } = home({ web: true, mode: 3 });
    expect(Object.fromEntries(resetSettings(paths))).toEqual({ web: true, mode: 3 });
    expect(load().problems).toEqual([]);
  });
});

test("pi with a corrupt file is plain pi, after one warning", async () => {
  const { box, text } = home('{\n"enabled": true\n"mode": "off"}');
  const run = await box.run({ steps: [bash("yes same | head -500")] });
  expect(run.results).toEqual(["same\n".repeat(500)]);
  expect(run.requests[0].tools).toHaveLength(4);
  expect(run.stderr).toMatch(/^pi-stow: .*config\.json cannot be read: comma expected on line 3\..*\n$/);
  expect(text()).toBe('{\n"enabled": true\n"mode": "off"}');
});
