// What stays on disk, through the real pi and the CLI. `src/store/tests/lifetime.rs` has the rules one by one.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { loadAddon } from "../lib/addon.cjs";
import { getHistory } from "../lib/index.cjs";
import { bash, handleIn, projectRoot, sandbox } from "./support/pi.ts";

const CLI = join(projectRoot, "bin/pi-stow.js");
const noisy = (tag, lines = 300) => `waiting for ${tag}\n`.repeat(lines);
const printNoisy = (tag, lines = 300) => bash(`yes "waiting for ${tag}" | head -${lines}`);
const get = (entryId) => ({ tool: "history_get", args: { entryId } });

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
const filesWith = (folder, text) => filesIn(folder).filter((path) => readFileSync(path).includes(text));
const isStored = (box, tag) => filesWith(join(box.agentDir, "stow"), `waiting for ${tag}`).length > 0;

function clean(box, ...args) {
  const { stdout, stderr, status } = spawnSync(process.execPath, [CLI, "clean", ...args], { env: box.env });
  return { printed: `${stdout}${stderr}`, status };
}

test("with --no-session, the run can read all originals, and nothing of it is left once pi has ended", async () => {
  const box = sandbox();
  const earlier = handleIn((await box.run({ steps: [printNoisy("earlier")] })).results[0]);
  const reload = box.write(
    "reload.ts",
    'export default (pi) => pi.registerCommand("again", { handler: (_, ctx) => ctx.reload() });',
  );
  const steps = [printNoisy("secret"), printNoisy("secret", 5_000)];
  const pi = await box.rpc({ args: ["--no-session"], extensions: [projectRoot, reload], steps });
  await pi.prompt("go");
  await pi.send({ type: "bash", command: printNoisy("secret", 50_000).args.command });
  await pi.send({ type: "prompt", message: "/again" });
  pi.model.remaining.push([get(handleIn(pi.model.results[0])), get(earlier)]);
  await pi.prompt("go on");
  expect(pi.model.results.slice(2)).toEqual([noisy("secret"), noisy("earlier")]);
  expect(filesWith(box.env.TMPDIR, "waiting for secret")).toHaveLength(2);
  await pi.close();
  expect(filesWith(box.root, "waiting for secret")).toEqual([]);
});

test("what a killed run left goes at the next start, and not before it is killed", async () => {
  const box = sandbox();
  const pi = await box.rpc({ args: ["--no-session"], steps: [printNoisy("secret", 5_000)] });
  await pi.prompt("go");
  clean(box);
  pi.child.kill("SIGKILL");
  await once(pi.child, "close");
  expect(filesWith(box.root, "waiting for secret")).toHaveLength(2);
  await box.run({ steps: [{ text: "ok" }] });
  expect(filesWith(box.root, "waiting for secret")).toEqual([]);
});

test("a deleted session's originals go by themselves, but not those of a fork that is kept elsewhere", async () => {
  const box = sandbox();
  const { sessionFile } = await box.run({ steps: [printNoisy("shared")] });
  const fork = box.write("far/away/fork.jsonl", readFileSync(sessionFile));
  await box.run({ session: fork, steps: [{ text: "ok" }] });
  await box.run({ session: sessionFile, steps: [printNoisy("own")] });
  rmSync(sessionFile);
  const longAgo = new Date(Date.now() - 30 * 86_400_000);
  for (const path of filesIn(box.agentDir)) utimesSync(path, longAgo, longAgo);
  await box.run({ steps: [{ text: "ok" }] });
  expect([isStored(box, "shared"), isStored(box, "own")]).toEqual([true, false]);

  renameSync(join(box.cwd, "far"), join(box.cwd, "farther"));
  expect(clean(box).printed).toMatch(/^Removed 0 originals.*\nKept 1 original .* folder is missing/);
  expect(clean(box, "--missing-folders", "--path", "nowhere")).toMatchObject({ status: 2 });
  clean(box, "--missing-folders", "--path", join(box.cwd, "farther"));
  expect(isStored(box, "shared")).toBe(true);
  rmSync(join(box.cwd, "farther/away/fork.jsonl"));
  expect(clean(box).printed).toMatch(/^Removed 1 original /);
  expect(isStored(box, "shared")).toBe(false);
});

test("a running session loses nothing to cleanings that are killed half way, and the next one finishes", async () => {
  const box = sandbox();
  const dir = join(box.agentDir, "stow/store");
  const orphans = [];
  for (let index = 0; index < 600; index++) {
    const store = { dir, session: join(box.sessionDir, "deleted.jsonl") };
    const handle = await loadAddon().saveWebResponse(store, [{ title: "", url: "", text: `page ${index}` }]);
    orphans.push(join(dir, "v1/objects", handle.slice(-2), handle));
  }
  const left = () => orphans.filter(existsSync).length;
  const tags = Array.from({ length: 12 }, (_, index) => `live${index}x`);
  const pi = await box.rpc({ steps: tags.map((tag) => printNoisy(tag)) });
  const working = pi.prompt("go");

  const leftAfterKills = [];
  while (leftAfterKills.length < 3 && left() > 0) {
    const before = left();
    const cleaner = spawn(process.execPath, [CLI, "clean"], { env: box.env });
    const closed = once(cleaner, "close");
    while (left() === before && cleaner.exitCode === null) await sleep(1);
    cleaner.kill("SIGKILL");
    await closed;
    leftAfterKills.push(left());
  }
  await working;
  expect(leftAfterKills[0]).toBeGreaterThan(0);

  // Even with its file deleted, an open session keeps what it points to.
  for (const path of filesIn(box.sessionDir)) rmSync(path);
  expect(clean(box).status).toBe(0);
  expect(left()).toBe(0);
  expect(filesIn(join(dir, "owners/v1/originals"))).toHaveLength(tags.length);
  for (const [index, result] of pi.model.results.entries()) {
    expect((await getHistory({ entryId: handleIn(result), store: { dir } })).text).toBe(noisy(tags[index]));
  }
});

test("escapes from a file reach a warning as text", async () => {
  const box = sandbox();
  mkdirSync(join(box.agentDir, "stow/filters"));
  box.write("../agent/stow/filters/kiln.toml", 'version = 1\n"\\u001b]0;title\\u0007\\u009b2J\\u202eodd" = 1\n');
  const { stderr } = await box.run({ steps: [printNoisy("one")] });
  expect(stderr).toMatch(/kiln\.toml.*odd/s);
  expect(stderr).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
});
