import { lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import fc from "fast-check";
import { Value } from "typebox/value";
import { describe, expect, test } from "vitest";
import { stowPaths } from "../lib/paths.cjs";
import { loadSettings } from "../lib/settings/file.ts";
import { resetSettings, saveSetting } from "../lib/settings/save.ts";
import { allSettings, DEFAULT_SETTINGS, valueAt } from "../lib/settings/schema.ts";
import { fromTyped, toTyped } from "../lib/settings/typed.ts";
import { writeIn } from "../scripts/scripted-pi/sandbox.ts";
import { bash, sandbox } from "./support/pi.ts";

const shipped = (name) => JSON.parse(readFileSync(new URL(`../config/${name}`, import.meta.url), "utf8"));
const JSON_SCHEMA = shipped("config.schema.json");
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

describe("the schema", () => {
  test("gives an example that holds every default", () => {
    const { $schema: _, ...example } = shipped("config.example.json");
    expect(example).toEqual(DEFAULT_SETTINGS);
    expect(home(shipped("config.example.json")).load()).toMatchObject({ problems: [], unknownKeys: [] });
  });

  test("has pi-rtk-optimizer's keys, and its defaults but for rtk's mode", () => {
    expect(home().load().settings).toMatchObject({
      ...{ enabled: true, mode: "off", guardWhenRtkMissing: true, showRewriteNotifications: true },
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
    const values = [true, null, "", "off", "minimal", "https://a.test", [], ["a"], [1], {}, { a: 0 }, 1.5];
    for (const [key, setting] of allSettings()) {
      const { minimum = 1, maximum = 1 } = key.split(".").reduce((node, name) => node.properties[name], JSON_SCHEMA);
      const edges = [minimum - 1, minimum, maximum, maximum + 1];
      for (const value of [...values, ...edges]) {
        write(nest(key, value));
        expect(load().problems.length === 0, `${key}: ${value}`).toBe(Value.Check(JSON_SCHEMA, nest(key, value)));
      }
      expect(setting.title.length).toBeLessThanOrEqual(30);
    }
  });
});

describe("loading", () => {
  test.each([
    ["a BOM", '\ufeff{"mode": "suggest"}'],
    ["comments and a trailing comma", '// mine\n{ /* why */ "mode": "suggest", }'],
  ])("accepts %s", (_name, content) => {
    expect(home(content).load()).toMatchObject({ settings: { mode: "suggest" }, problems: [] });
  });

  test("reads a file that PowerShell wrote as UTF-16", () => {
    const loaded = home(Buffer.from('\ufeff{"mode": "suggest"}', "utf16le")).load();
    expect([loaded.settings.mode, loaded.problems]).toEqual(["suggest", []]);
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

describe("typed values", () => {
  const typed = (key, text) => fromTyped(key, new Map(allSettings()).get(key), text);

  test.each([
    [
      "pruning.protect",
      "src/**/*.{ts,tsx}, My Docs/spec.md,jira_*",
      ["src/**/*.{ts,tsx}", "My Docs/spec.md", "jira_*"],
    ],
    ["pruning.protect", '"a b", "{c,{d,e}}"', ["a b", "{c,{d,e}}"]],
    ["pruning.protect", '["a, b"]', ["a, b"]],
    ["pruning.protect", "[ab]*.sql", ["[ab]*.sql"]],
    ["pruning.protect", '""', []],
    ["pruning.maxContextTokens", "150,000", 150_000],
    ["pruning.maxContextTokens", "80k", 80_000],
    ["pruning.maxContextTokens", '{"claude-*": 150000}', { "claude-*": 150_000 }],
    ["pruning.maxContextTokens", '""', null],
    ["web.distillModel", "123", "123"],
    ["web.exaBaseUrl", "http://[::1]:9/v1?key=a", "http://[::1]:9/v1?key=a"],
  ])("%s reads %s", (key, text, value) => {
    expect(typed(key, text)).toEqual(value);
    expect(typed(key, toTyped(value))).toEqual(value);
  });

  test.each([
    ["pruning.maxContextTokens", "1,5"],
    ["pruning.maxContextTokens", '{"claude-*": "many"}'],
    ["pruning.protect", '["a"'],
    ["web.exaBaseUrl", "http://host:port"],
    ["enabled", '""'],
  ])("%s refuses %s", (key, text) => expect(() => typed(key, text)).toThrow(`${key} must be`));

  test("every default and every choice reads back as it is shown", () => {
    for (const [key, setting] of allSettings()) {
      for (const value of [setting.default, ...(setting.enum ?? [])]) expect(typed(key, toTyped(value))).toEqual(value);
    }
  });

  test("any list survives the settings screen's field", () => {
    const item = fc.string({ unit: fc.constantFrom(..."a ,{}[]\"'"), maxLength: 6 });
    const property = fc.property(fc.array(item, { maxLength: 3 }), (list) => {
      expect(typed("pruning.protect", toTyped(list))).toEqual(list);
    });
    fc.assert(property, { seed: 1, numRuns: 2_000 });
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

  test.each(['{"mode": "off"\n"enabled": true}', "[]", '{"mode": "rewrite", "mode": "rewrite"}'])(
    "refuses %j",
    (content) => {
      const { paths, text } = home(content);
      expect(() => saveSetting(paths, "mode", "suggest")).toThrow(/left as it is|twice/);
      expect(() => resetSettings(paths)).toThrow(/left as it is|twice/);
      expect(text()).toBe(content);
    },
  );

  test("any series of changes reads back, and reset undoes it", () => {
    const { paths, write, load } = home();
    const starts = ["", "// nothing yet", "{}", '{\r\n\t"x": [1,], // c\r\n}', '{"outputCompaction":{"y":1,/*c*/},}'];
    const flags = allSettings().flatMap(([key, { type }]) => (type === "boolean" ? [key] : []));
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
