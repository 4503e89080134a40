// What differs between platforms: paths, programs, open files and sockets. It needs no shell, so that it also
// runs on Windows and under Wine.
import { spawnSync } from "node:child_process";
import { closeSync, openSync, readdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { compact, getHistory } from "../lib/index.cjs";
import { entriesOf, handleIn, projectRoot, sandbox } from "./support/pi.ts";
import { ALLOW, FACT, fetchStep, manualPage, readStep, site } from "./support/web.ts";

const IS_WINDOWS = process.platform === "win32";
/** Under Wine, it names the preload that sockets need. */
const { NODE_OPTIONS } = process.env;
/** On Windows, it holds the cache of compiled scripts. */
const { TEMP } = process.env;
const PI_ENV = { ...ALLOW, NODE_OPTIONS, TEMP };

function cliIn(box) {
  const env = { ...box.env, NODE_OPTIONS, TEMP, PATH: `${box.cwd}${delimiter}${box.env.PATH}` };
  const bin = join(projectRoot, "bin/pi-stow.js");
  return (...args) => spawnSync(process.execPath, [bin, ...args], { cwd: box.cwd, env, encoding: "utf8" });
}

test("pi goes through a checkpoint, and the agent and the CLI find what it took out", async () => {
  // Windows ignores case in paths, so a pattern must too.
  const box = sandbox({ pruning: { keepTurns: 2, protect: [IS_WINDOWS ? "DOCS/Spec.*" : "docs/spec.*"] } });
  const names = ["docs/spec.txt", ...Array.from({ length: 5 }, (_, n) => `rates ${n}.txt`)];
  const rates = (name) => Array.from({ length: 600 }, (_, n) => `${name} row ${n} holds a rate`).join("\r\n");
  for (const name of names) box.write(name, name.startsWith("docs") ? "Halves round to even." : rates(name));
  const { origin } = await site({ "/": manualPage() });
  const pi = await box.rpc({
    env: PI_ENV,
    timeoutMs: 300_000,
    steps: [
      ...names.map((name) => ({ tool: "read", args: { path: join(box.cwd, name) } })),
      { text: "They are sound." },
      { tool: "history_search", args: { query: '"rates 0.txt row 300"', includeToolResults: true } },
      fetchStep({ url: origin, question: "When do I open the damper?" }),
      { text: "Found." },
    ],
  });
  await pi.prompt("Check the quill ledger.");
  const asked = pi.waitFor((event) => event.method === "confirm");
  const command = pi.send({ type: "prompt", message: "/stow checkpoint" });
  const { id } = await asked;
  pi.child.stdin.write(`${JSON.stringify({ type: "extension_ui_response", id, confirmed: true })}\n`);
  await command;
  const { sessionFile } = (await pi.send({ type: "get_state" })).data;
  expect(entriesOf(sessionFile).map(({ type }) => type)).toContain("compaction");
  await pi.prompt("Go on.");

  const context = JSON.stringify(pi.model.requests.at(-3).messages);
  for (const kept of ["Check the quill ledger.", "Halves round to even."]) expect(context).toContain(kept);
  expect(context).not.toContain("rates 0.txt row 300");
  expect(pi.model.results.slice(-2)).toEqual([expect.stringContaining("row 300 holds"), expect.stringContaining(FACT)]);
  expect(cliIn(box)("search", "ledgers", "-p", sessionFile).stdout).toContain("quill ledger");
});

test("with --no-session, a fetched page is gone once pi has ended", async () => {
  const box = sandbox();
  const { origin } = await site({ "/": manualPage() });
  const steps = [fetchStep({ url: origin }), ([brief]) => readStep(brief, { section: "Cooling" })];
  const { results } = await box.run({ args: ["--no-session"], env: PI_ENV, steps });
  expect(results[1]).toContain(FACT);
  const left = readdirSync(join(box.agentDir, "stow"), { recursive: true, withFileTypes: true });
  expect(left.filter((entry) => entry.isFile()).map(({ name }) => name)).toEqual(["config.json"]);
});

test("the CLI compacts a program's output, keeps its exit code and gives the original back", () => {
  const cli = cliIn(sandbox());
  const run = cli(
    "compact",
    "--",
    process.execPath,
    "-e",
    'console.log("waiting\\n".repeat(300)); process.exitCode = 3',
  );
  expect(run).toMatchObject({ status: 3, stderr: "" });
  expect(run.stdout.length).toBeLessThan(200);
  expect(cli("get", "--raw", handleIn(run.stdout)).stdout).toContain("waiting\n".repeat(300));
});

test("a damaged original is repaired while it is held open", async () => {
  const store = { dir: join(sandbox().root, "store") };
  const text = "waiting\n".repeat(300);
  const { handle } = await compact({ text, store });
  const stored = readdirSync(store.dir, { recursive: true }).find((name) => name.includes(handle.replace("stow", "")));
  writeFileSync(join(store.dir, stored), "damaged");
  const held = openSync(join(store.dir, stored), "r");
  try {
    expect((await compact({ text, store })).handle).toBe(handle);
  } finally {
    closeSync(held);
  }
  expect((await getHistory({ entryId: handle, store })).text).toBe(text);
});

describe.runIf(IS_WINDOWS)(".cmd programs", () => {
  test("compact runs one, and its arguments stay text", () => {
    const box = sandbox();
    box.write("show.cjs", "console.log(JSON.stringify(process.argv.slice(2)))");
    box.write("show.cmd", `@"${process.execPath}" "%~dp0show.cjs" %*\r\n`);
    const args = ["a b", "", "a&echo b", "a|b", "a>made", 'say "a" & b', "a^b", "!PATH!", "end\\"];
    // Wine's cmd.exe expands a second time what %* stands for, which no quoting can prevent.
    if (!process.env.WINEPREFIX) args.push("%PATH%");
    const run = (...words) => cliIn(box)("compact", "--", "show", ...words);
    expect(JSON.parse(run(...args).stdout)).toEqual(args);
    expect(run("two\nlines")).toMatchObject({ status: 126, stderr: expect.stringContaining("line breaks") });
  });

  test("doctor finds pi.cmd", () => {
    const box = sandbox();
    box.write("pi.cmd", "@echo 9.9.9\r\n");
    expect(JSON.parse(cliIn(box)("doctor", "--json").stdout)).toContainEqual(
      expect.objectContaining({ name: "pi", detail: expect.stringContaining("9.9.9") }),
    );
  });
});
