import { spawnSync } from "node:child_process";
import { delimiter, dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { loadAddon } from "../lib/addon.cjs";
import { oldestNode, writeIn } from "../scripts/scripted-pi/sandbox.ts";
import { handleIn, projectRoot, sandbox } from "./support/pi.ts";
import { assistant, idOf, projectSessionDir, sessionText, toolResult, user } from "./support/sessions.ts";

const BIN = join(projectRoot, "bin/pi-stow.js");
const HOSTILE = "ledger \x1b]0;title\x07\x1b[2J\x9b2J wiped";
const NOISY = `for (let i = 0; i < 500; i++) console.log("test case_" + i + " ... ok"); console.error("error: it broke");`;

function setUp() {
  const box = sandbox();
  const save = (cwd, items) =>
    writeIn(projectSessionDir(box.agentDir, cwd), "session.jsonl", sessionText(items, { cwd, id: cwd }));
  save(box.cwd, [
    user("keep the ledger balanced"),
    assistant("The ledgers balance."),
    toolResult("\x1b[2Jbash", HOSTILE),
  ]);
  save("/elsewhere", [{ ...user("another ledger"), id: "f0000001" }]);
  // One cache of compiled TypeScript for all runs.
  const env = { ...box.env, TMPDIR: process.env.TMPDIR };
  const run = (args, { input = "", ...more } = {}) =>
    spawnSync(oldestNode(), [BIN, ...args], { cwd: box.cwd, env: { ...env, ...more }, input, encoding: "utf8" });
  const ids = (...args) =>
    JSON.parse(run(["search", "--json", ...args]).stdout)
      .hits.map((hit) => hit.entryId)
      .sort();
  return { box, env, run, ids };
}

test("help lists every command, each has its own, and mistakes point to it", () => {
  const { run } = setUp();
  const overview = run(["--help"]).stdout;
  for (const name of ["search", "get", "sessions", "compact", "report", "doctor"]) {
    expect(overview).toContain(`\n  ${name} `);
    expect(run([name, "--help"]).stdout).toContain(`Usage: pi-stow ${name}`);
  }
  expect(run(["serch"])).toMatchObject({ status: 2, stderr: expect.stringMatching(/no command "serch".*\n.*--help/) });
  expect(run(["search", "--bogus"])).toMatchObject({ status: 2, stderr: expect.stringContaining("search --help") });
  expect(run(["search", "x", "--since", "2026-02-30"]).stderr).toContain("takes a date");
});

test("the help names every agent of the addon's table, even where the addon does not load", () => {
  const { box, run } = setUp();
  const { stdout } = run(["sessions", "--help"], { PI_STOW_ADDON: box.write("broken.node", "x") });
  const names = loadAddon()
    .knownAgents()
    .map(({ name }) => name);
  expect(stdout).toContain(`${names.join(", ")} or all`);
});

describe("search", () => {
  test("covers this project unless told otherwise, and filters by role and date", () => {
    const { ids, run } = setUp();
    expect(ids("ledger")).toEqual([idOf(0), idOf(1)]);
    expect(ids("ledger", "--all-projects")).toEqual([idOf(0), idOf(1), "f0000001"]);
    expect(ids("ledger", "--role", "user")).toEqual([idOf(0)]);
    expect(ids("ledger", "-t", "--since", "2026-01-02", "--until", "2026-01-02")).toEqual([idOf(1)]);
    expect(run(["search", "absent"])).toMatchObject({ status: 1, stdout: "" });
  });

  test("times are in UTC wherever it runs, and --until includes its day, as the help says", () => {
    const { run } = setUp();
    const count = (...args) => {
      const { stdout } = run(["search", "ledger", "--json", ...args], { TZ: "Asia/Tokyo" });
      return JSON.parse(stdout).hits.length;
    };
    expect(count("--until", "2026-01-01")).toBe(1);
    expect(count("--until", "2026-01-02 00:01")).toBe(2);
    expect(count("--until", "2026-01-02T00:01+09:00")).toBe(1);
    expect(count("--since", "5000 weeks ago")).toBe(2);
    expect(run(["search", "ledger", "--since", "7"]).stderr).toContain("takes a date");
    for (const name of ["search", "sessions"]) expect(run([name, "--help"]).stdout).toContain("Node API's until");
  });

  test("highlights matches, unless NO_COLOR is set", () => {
    const { run } = setUp();
    expect(run(["search", "balancing"], { FORCE_COLOR: "1" }).stdout).toContain("\x1b[1;33mbalanced\x1b[0m");
    expect(run(["search", "balancing"], { FORCE_COLOR: "1", NO_COLOR: "1" }).stdout).not.toContain("\x1b");
  });
});

test("stored escape codes reach no output", () => {
  const { run } = setUp();
  for (const args of [
    ["search", "wiped", "-t"],
    ["get", idOf(2)],
    ["get", idOf(2), "--json"],
  ]) {
    const { stdout } = run(args);
    expect(stdout).toContain("wiped");
    expect(stdout).not.toMatch(/[^\P{Cc}\n]/u);
  }
  expect(run(["report"])).toMatchObject({ status: 0, stdout: expect.not.stringContaining("\x1b") });
  expect(run(["get", idOf(2), "--raw"]).stdout).toBe(HOSTILE);
});

describe("compact", () => {
  test("runs a program, passes its exit code on, and get prints the original", () => {
    const { run, box } = setUp();
    const { stdout, status } = run([
      "compact",
      "--",
      process.execPath,
      box.write("run.js", `${NOISY} process.exitCode = 7`),
    ]);
    expect(status).toBe(7);
    expect(stdout).toContain("error: it broke");
    expect(stdout.length).toBeLessThan(1_000);
    expect(run(["get", handleIn(stdout)]).stdout).toContain("test case_250 ... ok\ntest case_251 ... ok\n");
    expect(run(["compact", "--", "no-such-program"]).status).toBe(127);
    expect(run(["compact", "--", "echo", "$HOME; --help"]).stdout).toBe("$HOME; --help\n");
  });

  test("reads standard input, and passes it through if it cannot be stored", () => {
    const { run, box } = setUp();
    const input = "the same line\n".repeat(500);
    expect(run(["compact"], { input }).stdout).toContain("history_get");
    const broken = run(["compact"], { input, PI_CODING_AGENT_DIR: box.write("a-file", "") });
    expect(broken).toMatchObject({ status: 0, stdout: input, stderr: expect.stringContaining("not compacted") });
  });
});

test("a closed pipe is no error", () => {
  const { box, env } = setUp();
  const path = box.write("long.jsonl", sessionText([user("line\n".repeat(500_000))]));
  const script = 'set -o pipefail; "$@" | head -1';
  const args = ["-c", script, "-", process.execPath, BIN, "get", idOf(0), "--path", path];
  expect(spawnSync("bash", args, { env, encoding: "utf8" })).toMatchObject({ status: 0, stderr: "" });
});

test("report gives JSON", () => {
  expect(JSON.parse(setUp().run(["report", "--json"]).stdout)).toHaveProperty("total");
});

test("doctor says whether pi is there and loads pi-stow, and names what is wrong", () => {
  const { run, box } = setUp();
  const PATH = [join(projectRoot, "node_modules/.bin"), dirname(process.execPath)].join(delimiter);
  expect(run(["doctor"], { PATH: "" })).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/ok +addon.*none pi .*none extension.*none start-up.*none rtk.*none git/s),
  });
  expect(run(["doctor"], { PATH }).stdout).toMatch(/ok +pi +\d.*\nnone extension .*pi install/);
  writeIn(box.agentDir, "settings.json", { packages: [projectRoot] });
  expect(run(["doctor"], { PATH })).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/ok +extension.*\nok +start-up/),
  });

  writeIn(
    box.agentDir,
    "extensions/changed.ts",
    `import { SessionManager } from "@earendil-works/pi-coding-agent";
    export default () => { delete SessionManager.prototype.appendCompaction; };`,
  );
  expect(run(["doctor"], { PATH })).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/FAIL start-up .*takes no checkpoint between turns/),
  });

  box.configure({ enabled: false });
  expect(run(["doctor"], { PATH }).stdout).toMatch(/none start-up +pi-stow is switched off/);

  box.configure({ store: { maxMegabytes: "lots" } });
  const { status, stdout } = run(["doctor"], { PATH: "", PI_STOW_ADDON: box.write("broken.node", "x") });
  expect(status).toBe(1);
  expect(stdout).toMatch(/FAIL addon .*Reinstall.*\nFAIL settings +store.maxMegabytes must be/);
});
