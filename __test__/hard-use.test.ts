import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { compact, getHistory, searchHistory } from "../lib/index.cjs";
import { piCommand } from "../scripts/scripted-pi/sandbox.ts";
import { bash, handleIn, projectRoot, sandbox } from "./support/pi.ts";
import { isInstalled } from "./support/programs.ts";
import { idOf, sessionText, user } from "./support/sessions.ts";

const noisy = (tag) => `${`waiting for ${tag}\n`.repeat(300)}`;
const printNoisy = (tag) => bash(`for i in $(seq 300); do echo "waiting for ${tag}"; done`);
const get = (entryId) => ({ tool: "history_get", args: { entryId } });
const storeOf = (box) => ({ dir: join(box.agentDir, "stow/store") });
const onLinux = process.platform === "linux";
const canMount = onLinux && spawnSync("unshare", ["-rm", "mount", "-t", "tmpfs", "none", "/mnt"]).status === 0;

/** A Node that first runs `setUp` in a mount namespace of its own. */
function nodeAfter(box, setUp) {
  const script = `#!/bin/sh\nexec unshare -rm sh -ec '${setUp}; exec "$@"' - "${piCommand()[0]}" "$@"\n`;
  const path = box.write("node-wrapper", script);
  chmodSync(path, 0o755);
  return path;
}

describe("when the original cannot be stored, nothing is cut and there is one warning", () => {
  async function expectPlainPi(box, launch, cause) {
    const { results, stderr } = await box.run({ ...launch, steps: [printNoisy("one"), printNoisy("two")] });
    expect(results).toEqual([noisy("one"), noisy("two")]);
    expect(stderr.match(/pi-stow:.*/g)).toEqual([expect.stringMatching(cause)]);
  }

  test.skipIf(!canMount)("a full disk", async () => {
    const box = sandbox();
    const { dir } = storeOf(box);
    mkdirSync(dir);
    const runtime = nodeAfter(box, `mount -t tmpfs -o size=4k none ${dir}; head -c 4096 /dev/zero >${dir}/filler`);
    await expectPlainPi(box, { runtime }, /No space left/);
  });

  // pi itself needs to write in its folder, so only our part of it can be read-only.
  test.skipIf(!canMount)("a read-only folder", async () => {
    const box = sandbox();
    const state = join(box.agentDir, "stow");
    await expectPlainPi(box, { runtime: nodeAfter(box, `mount --bind -o ro ${state} ${state}`) }, /Read-only/);
  });

  test.skipIf(!isInstalled("flock"))("a lock that a suspended process holds", async () => {
    const box = sandbox();
    const folder = join(storeOf(box).dir, "v1");
    mkdirSync(folder, { recursive: true });
    const holder = spawn("flock", ["--no-fork", join(folder, "usage"), "sh", "-c", "echo held; exec sleep 120"]);
    onTestFinished(() => void holder.kill());
    await once(holder.stdout, "data");
    await expectPlainPi(box, {}, /Another process holds the lock/);
  });

  test("a file where the store should be", async () => {
    const box = sandbox();
    writeFileSync(storeOf(box).dir, "");
    await expectPlainPi(box, {}, /store/);
  });
});

test("kill -9 during writes leaves only whole originals, and the store usable", async () => {
  const box = sandbox();
  const store = storeOf(box);
  const writer = `const { compact } = require("pi-stow");
    const write = async (lane) => { for (let n = 0; ; n++) {
      await compact({ text: (process.pid + " " + lane + " " + n + " " + "x".repeat(999) + "\\n").repeat(1000), store: ${JSON.stringify(store)} });
      console.log("stored");
    } };
    [1, 2, 3].forEach(write);`;
  for (let round = 0; round < 8; round++) {
    const child = spawn(process.execPath, ["-e", writer], { cwd: projectRoot });
    await once(child.stdout, "data");
    await new Promise((resolve) => setTimeout(resolve, round * 3));
    child.kill("SIGKILL");
    await once(child, "close");
  }
  const handles = readdirSync(join(store.dir, "v1/objects"), { recursive: true }).flatMap(
    (path) => path.match(/stow\d+/) ?? [],
  );
  expect(handles.length).toBeGreaterThanOrEqual(8);
  for (const entryId of handles) expect((await getHistory({ entryId, store })).totalChars % 1_000).toBe(0);
  const { handle } = await compact({ text: noisy("after"), store });
  expect((await getHistory({ entryId: handle, store })).text).toBe(noisy("after"));
});

test("four pi processes share one store", async () => {
  const boxes = [sandbox(), sandbox(), sandbox(), sandbox()];
  const { dir } = storeOf(boxes[0]);
  mkdirSync(dir);
  for (const box of boxes.slice(1)) spawnSync("ln", ["-s", dir, storeOf(box).dir]);
  const tagsOf = (index) => Array.from({ length: 10 }, (_, call) => (call % 2 ? `all-${call}` : `pi${index}-${call}`));
  const runs = await Promise.all(
    boxes.map((box, index) =>
      box.run({ steps: [tagsOf(index).map(printNoisy), (results) => results.map(handleIn).map(get)] }),
    ),
  );
  for (const [index, { results }] of runs.entries()) expect(results.slice(10)).toEqual(tagsOf(index).map(noisy));
  const stored = new Set(boxes.flatMap((_, index) => tagsOf(index).map(noisy)));
  expect(Number(readFileSync(join(dir, "v1/usage"), "utf8"))).toBe([...stored].join("").length);
});

test("50 parallel calls each get their own result", async () => {
  const tags = Array.from({ length: 50 }, (_, index) => `job${index}x`);
  const search = (query) => ({ tool: "history_search", args: { query, role: "toolResult", limit: 1 } });
  const { results, stderr } = await sandbox().run({
    steps: [tags.map(printNoisy), (cut) => cut.map(handleIn).map(get), tags.map(search)],
  });
  expect(results.slice(50, 100)).toEqual(tags.map(noisy));
  expect(results.slice(100)).toEqual(tags.map((tag) => expect.stringContaining(`waiting for ${tag}`)));
  expect(stderr).toBe("");
});

test("a session that is rewritten during scans gives true hits or a clear error", async () => {
  const box = sandbox();
  const versionOf = (pad) => sessionText(Array.from({ length: 3_000 }, (_, index) => user(`ledger ${index} ${pad}`)));
  const [path, ...versions] = ["a", "b".repeat(300), "c".repeat(700)].map((pad, index) =>
    box.write(`${index}.txt`, versionOf(pad)),
  );
  const rewrite = `const fs = require("node:fs"); const [path, ...versions] = process.argv.slice(1);
    const texts = versions.map((version) => fs.readFileSync(version));
    for (let n = 0; n < 2000; n++) { fs.writeFileSync(path, texts[n % 2]); fs.writeSync(1, "."); Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 4); }`;
  const child = spawn(process.execPath, ["-e", rewrite, path, ...versions]);
  try {
    await once(child.stdout, "data");
    for (let round = 0; round < 60; round++) {
      const outcome = await searchHistory({
        paths: [path],
        query: "ledger",
        scope: round % 2 ? "all" : "branch",
      }).catch((error) => error);
      if (outcome instanceof Error) expect(outcome.message).toMatch(/is not a (pi )?session/);
      else expect(outcome.hits.filter((hit) => !hit.snippet.includes("ledger"))).toEqual([]);
    }
  } finally {
    child.kill();
    await once(child, "close");
  }
  expect((await searchHistory({ paths: [versions[0]], query: "ledger 2999" })).hits[0].entryId).toBe(idOf(2_999));
});
