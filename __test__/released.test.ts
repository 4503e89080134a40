// What each release stored still opens, and what was written against the first still runs.
import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import * as api from "../lib/index.cjs";
import { stowPaths } from "../lib/paths.cjs";
import { loadSettings } from "../lib/settings/file.ts";
import { valueAt } from "../lib/settings/schema.ts";
import { slash } from "./support/commands.ts";
import { contentText, entriesOf, projectRoot, sandbox } from "./support/pi.ts";
import { breaksAlternation, checkpointsIn, done, lines, meter, read, textOfRequest } from "./support/pruning.ts";

const RELEASE = join(projectRoot, "__test__/fixtures/released/51a8f34");
const SECOND_RELEASE = join(projectRoot, "__test__/fixtures/released/64c29df");
const THIRD_RELEASE = join(projectRoot, "__test__/fixtures/released/9b11281");
const [HANDLE, RESPONSE_ID, RETIRED_READ] = ["stow134028823526172", "stow471939637684971", "20c9a2e6"];
const recorded = (name) => JSON.parse(readFileSync(join(RELEASE, name), "utf8"));

/** A home with a release's store and session. */
function home(release = RELEASE) {
  const box = sandbox({ pruning: { enabled: true, keepTurns: 12 }, outputCompaction: { foldLogs: true } });
  const store = { dir: stowPaths(box.agentDir).store };
  cpSync(join(release, "store"), store.dir, { recursive: true });
  const entries = readFileSync(join(release, "session.jsonl"), "utf8");
  const session = box.write("session.jsonl", entries.replace('"cwd":"/project"', `"cwd":${JSON.stringify(box.cwd)}`));
  return { box, store, session };
}

/** The type of each field, with the first item standing for an array. */
function shapeOf(value) {
  if (Array.isArray(value)) return value.length ? { 0: shapeOf(value[0]) } : "array";
  if (typeof value !== "object" || value === null) return typeof value;
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, shapeOf(field)]));
}

test("its markers, stubs and response ids are followed", async () => {
  const { box, session } = home();
  const calls = [
    ["history_get", { entryId: HANDLE, textSearch: "P450X", maxChars: 500, offset: 0 }, "parcel P450X"],
    ["history_get", { entryId: RETIRED_READ, before: 1, after: 1, scope: "branch" }, "marmalade"],
    [
      "history_search",
      { query: "P451X", role: "toolResult", scope: "all", includeToolResults: true, limit: 3 },
      "P451X",
    ],
    ["get_search_content", { responseId: RESPONSE_ID, section: "Cooling" }, "180 degrees"],
  ];
  const steps = [calls.map(([tool, args]) => ({ tool, args }))];
  const { results, requests, stderr } = await box.run({ session, steps });
  expect(results).toEqual(calls.map(([, , wanted]) => expect.stringContaining(wanted)));
  expect(stderr).toBe("");
  const context = requests[0].messages.map(({ content }) => contentText(content)).join("\n");
  expect(context).toContain("Round money half to even.");
});

test("the second release's checkpoint, stubs and store are followed, and pi's summariser sees no stub", async () => {
  const { box, session } = home(SECOND_RELEASE);
  box.write("../agent/settings.json", { compaction: { keepRecentTokens: 1 } });
  const stubs = entriesOf(session).filter(({ type }) => type === "context_edit");
  const deploy = stubs.find((stub) => JSON.stringify(stub).includes("deploy.sh"));
  const get = (args) => ({ tool: "history_get", args });
  const calls = [get({ entryId: "stow007393790644927", lines: "300-301" }), get({ entryId: deploy.targetId })];
  const pi = await box.rpc({ session, steps: [calls] });
  await pi.prompt("go");
  expect(pi.model.results).toEqual([expect.stringContaining("C300X"), expect.stringContaining("quokka-seven")]);
  expect(JSON.stringify(pi.model.requests[0])).toContain("Never touch legacy");
  await pi.send({ type: "compact" });
  const summarised = JSON.stringify(pi.model.requests.filter((request) => !request.tools));
  expect(summarised).not.toContain(`: history_get ${stubs.at(-1).targetId}]`);
});

test("the third release's store, pins and note as text are followed, and its hidden messages add no turn", async () => {
  const { box, session } = home(THIRD_RELEASE);
  box.configure({ pruning: { checkpoints: false } });
  const fetch = { tool: "history_get", args: { entryId: "stow318202009362889", lines: "300-301" } };
  const resumed = await box.run({ session, steps: [fetch, done] });
  expect([resumed.results, resumed.stderr]).toEqual([[expect.stringContaining("K300X")], ""]);
  expect(resumed.requests.filter(breaksAlternation)).toEqual([]);

  box.configure({ pruning: { maxContextTokens: 30_000 } });
  const reads = Array.from({ length: 12 }, (_, file) => read(box.write(`${file}.txt`, lines(file, 230)), `r${file}`));
  const { requests } = await box.run({ session, steps: [...reads, done], usageOf: meter().usageOf });
  expect(checkpointsIn(session).map(({ version }) => version)).toEqual(expect.arrayContaining([1, 2]));
  expect(textOfRequest(requests.at(-1))).toMatch(
    /always holds\]\nNever touch the quokka.*in a note\]\n.*ledger's clock/s,
  );
});

test("its tools take every parameter that they took, and need no new one", async () => {
  const { requests } = await sandbox().run({ steps: [{ text: "ok" }] });
  const offered = Object.fromEntries(requests[0].tools.map(({ function: tool }) => [tool.name, tool.parameters]));
  const typesOf = ({ type, anyOf }) => (anyOf ? anyOf.flatMap(typesOf) : [type].flat());
  for (const [tool, { properties, required = [] }] of Object.entries(recorded("tools.json"))) {
    expect(required).toEqual(expect.arrayContaining(offered[tool].required ?? []));
    for (const [name, parameter] of Object.entries(properties)) {
      const now = offered[tool].properties[name];
      expect(now, `${tool}: ${name}`).toBeDefined();
      expect(typesOf(now)).toEqual(expect.arrayContaining(typesOf(parameter)));
      if (now.enum) expect(now.enum).toEqual(expect.arrayContaining(parameter.enum));
    }
  }
});

test("its settings take every value that they took", () => {
  const paths = stowPaths(sandbox().agentDir);
  for (const [key, values] of Object.entries(recorded("settings.json"))) {
    for (const value of values) {
      writeFileSync(
        paths.config,
        JSON.stringify(key.split(".").reduceRight((inner, name) => ({ [name]: inner }), value)),
      );
      const { settings, problems, unknownKeys } = loadSettings(paths);
      expect([key, valueAt(settings, key), problems, unknownKeys]).toEqual([key, value, [], []]);
    }
  }
});

test("its subcommands of /stow are there", async () => {
  const help = await slash(await sandbox().rpc({}), "/rtk help");
  for (const name of "show set path verify stats clear-stats prune search reset help".split(" ")) {
    expect(help).toContain(`/stow ${name} `);
  }
});

test("its functions take every option, and give every field", async () => {
  const { box, store, session } = home();
  const { signal } = new AbortController();
  const sources = { paths: [session], scope: "all", leafId: "792d882d", cwd: box.cwd, store, signal };
  const original = await api.getHistory({ entryId: HANDLE, store, maxChars: 1e6, redact: false });
  const page = await api.extractPage(Buffer.from("<title>Kiln</title><p>Open the damper.</p>"), {
    ...{ url: "https://example.com/", contentType: "text/html", signal },
  });
  const source = { ...page, url: "https://example.com/" };
  const results = {
    searchHistory: await api.searchHistory({
      ...{ ...sources, query: "P451X", role: "any", includeToolResults: true, includeBashOutput: true },
      ...{ since: "2020-01-01", until: new Date("2100-01-01"), limit: 2, withReply: true },
    }),
    getHistory: await api.getHistory({
      ...{ ...sources, entryId: RETIRED_READ, before: 1, after: 1 },
      ...{ offset: 0, maxChars: 200, textSearch: "marmalade", redact: true },
    }),
    compact: await api.compact({
      ...{ text: original.text, command: "make", tool: "bash", exitCode: 1, signal },
      ...{ settings: { truncate: { maxChars: 2000 } }, store: { ...store, maxBytes: 1e9 } },
    }),
    redact: api.redact("./deploy --token=hunter22"),
    extractPage: page,
    brief: await api.brief([source, "More."], { question: "damper", maxCharacters: 1500, signal }),
    analyzeSession: await api.analyzeSession({
      ...{ paths: [session], outputCompaction: { foldLogs: true }, pruning: true, keepTurns: 10, idealCache: true },
      ...{ onProgress() {}, signal },
    }),
  };
  expect(shapeOf(results)).toMatchObject(recorded("results.json"));
  expect(original.text.trim().split("\n")).toHaveLength(900);
  expect(results.searchHistory.hits[0]).toMatchObject({ handle: HANDLE, role: "toolResult", toolName: "bash" });
  expect(results.compact.text.length).toBeLessThanOrEqual(2000);
  expect(results.redact).toBe("./deploy --token=[REDACTED]");
  expect(results.brief).toContain("Open the damper.");
  expect((await api.analyzeSession(session)).total.turns).toBe(results.analyzeSession.total.turns);
});

test.each([
  [
    "search money --path SESSION --role user --since 2020-01-01 --until 2100-01-01 --limit 2 --tool-results --json",
    "half",
  ],
  ["search money -p SESSION -r user -t -n 1", "half to even"],
  ["search money --all-projects", "half to even"],
  ["search money -a", "half to even"],
  [`get ${HANDLE} --raw --offset 5 --max-chars 100 --find P9X`, "P9X"],
  [`get ${RETIRED_READ} --path SESSION --before 1 --after 1 --json`, "marmalade"],
  [`get ${RETIRED_READ} -p SESSION -B 1 -A 1`, "marmalade"],
  ["report SESSION --json", "plainCost"],
  ["report --all-projects --json", "plainCost"],
  ["report -a", "bash"],
  ["compact --command cat -- echo hello", "hello"],
  ["doctor --json", "2 originals"],
])("pi-stow %s", (line, wanted) => {
  const { box, session } = home();
  cpSync(session, join(box.agentDir, "sessions/--project--/session.jsonl"));
  const args = line.split(" ").map((word) => (word === "SESSION" ? session : word));
  const { status, stdout, stderr } = spawnSync(process.execPath, [join(projectRoot, "bin/pi-stow.js"), ...args], {
    ...{ cwd: box.cwd, env: box.env, encoding: "utf8" },
  });
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  expect(stdout).toContain(wanted);
});
