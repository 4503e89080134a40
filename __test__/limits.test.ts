// Each stated limit at ten times its size, in a process with capped memory and time.
// Those of downloads and clones are among the web's tests.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { appendFileSync, truncateSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { zstdCompressSync } from "node:zlib";
import { expect, test } from "vitest";
import { bash, projectRoot, sandbox } from "./support/pi.ts";
import { idOf, sessionText, user } from "./support/sessions.ts";

const MEMORY_CAP_KB = 1_500_000;

/** Evaluates `expression` with `stow` in scope, and returns its value or its error's message. */
function capped(expression) {
  const script = `const stow = require("pi-stow");
    (async () => ${expression})().catch((error) => error.message).then((value) => console.log(JSON.stringify(value)))`;
  const args = ["-c", `ulimit -d ${MEMORY_CAP_KB}; exec "$@"`, "-", process.execPath, "-e", script];
  const env = { ...process.env, RAYON_NUM_THREADS: "2" };
  const { stdout, stderr } = spawnSync("bash", args, { cwd: projectRoot, env, encoding: "utf8", timeout: 100_000 });
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

test("a line of 640 MB is skipped and counted", () => {
  const path = sandbox().write("session.jsonl", `${sessionText([])}{"type":"message","content":"`);
  truncateSync(path, 640 << 20);
  appendFileSync(path, `"}\n${sessionText([user("ledger")]).split("\n")[1]}`);
  const result = capped(`stow.searchHistory(${JSON.stringify({ paths: [path], query: "ledger" })})`);
  expect(result).toMatchObject({ hits: [{ entryId: idOf(0), line: 3 }], oversizedLines: 1 });
});

test("a session that ends in a line of 640 MB is still listed", () => {
  const path = sandbox().write("session.jsonl", `${sessionText([user("ledger")])}{"type":"message","content":"`);
  truncateSync(path, 640 << 20);
  expect(capped(`stow.listSessions(${JSON.stringify({ paths: [path] })})`).sessions).toMatchObject([
    { firstPrompt: "ledger" },
  ]);
});

test.each([
  ["text", "ledger ".repeat(150_000)],
  // This packs well as a whole, where it repeats, and hardly at all in the small blocks that are held.
  ["pictures", createHash("shake256", { outputLength: 750_000 }).update("seed").digest("base64")],
])("a packed session of 20 GB of %s is refused", (_kind, text) => {
  const [header, line] = sessionText([user(text)]).split("\n");
  const path = sandbox().write("session.jsonl.zst", "");
  const hundredMegabytes = zstdCompressSync(`${line}\n`.repeat(100));
  writeFileSync(path, Buffer.concat([zstdCompressSync(`${header}\n`), ...Array(200).fill(hundredMegabytes)]));
  expect(capped(`stow.searchHistory(${JSON.stringify({ paths: [path], query: "ledger" })})`)).toContain("zstd -d");
});

test("30 million lines given to compact() take bounded memory, and keep their numbers", () => {
  const text = `"a\\n".repeat(2e7) + "error: stuck\\n" + "b\\n".repeat(1e7)`;
  expect(capped(`stow.compact({ text: ${text}, store: false })`).text).toMatch(/error: stuck.*of 30000001 lines/s);
});

test("ten times the most protected patterns are refused", () => {
  const paths = JSON.stringify([sandbox().write("session.jsonl", sessionText([user("ledger")]))]);
  expect(capped(`stow.analyzeSession({ paths: ${paths}, protect: Array(5000).fill("*.sql") })`)).toContain(
    "at most 500",
  );
});

test("of 2.56 GB of output, the start and the end are shown", () => {
  const box = sandbox();
  const path = box.write("pi-bash-0123456789abcdef.log", `error: the first line\n${"working\n".repeat(600_000)}`);
  truncateSync(path, 2_560_000_000);
  appendFileSync(path, `${"working\n".repeat(600_000)}the last line\n`);
  const request = {
    text: `the last line\n\n[Showing lines 9-9 of 9. Full output: ${path}]`,
    tempDir: dirname(path),
    store: { dir: `${box.root}/store` },
  };
  expect(capped(`require("./lib/addon.cjs").loadAddon().compact(${JSON.stringify(request)})`).text).toMatch(
    /^error: the first line.*the last line.*first and last 4 MB of 2564 MB/s,
  );
});

test("a page of 100 MB is refused", () => {
  expect(capped(`stow.extractPage(Buffer.alloc(100e6, "<p>a"))`)).toContain("limit of 10 MB");
});

test("a query, a limit and a text search of ten times the most are refused", () => {
  const paths = JSON.stringify([sandbox().write("session.jsonl", sessionText([user("ledger")]))]);
  expect(capped(`stow.searchHistory({ paths: ${paths}, query: "ab ".repeat(7000) })`)).toContain("limit is 2,000");
  expect(capped(`stow.searchHistory({ paths: ${paths}, query: "a", limit: 10000 })`)).toContain("from 1 to 1000");
  expect(capped(`stow.getHistory({ paths: ${paths}, entryId: "e", textSearch: "a".repeat(20000) })`)).toContain(
    "2,000",
  );
  expect(capped(`stow.searchHistory({ paths: ${paths}, query: "ſk".repeat(1000) })`).hits).toEqual([]);
});

test("a store that is given ten times its cap stays under it, and old handles say why they are gone", () => {
  const store = JSON.stringify({ dir: `${sandbox().root}/store`, maxBytes: 1e6 });
  const outcome = capped(`{
    const handles = [];
    for (let n = 0; n < 100; n++) handles.push((await stow.compact({ text: (n + " waiting\\n").repeat(10000), store: ${store} })).handle);
    const fetch = (entryId) => stow.getHistory({ entryId, store: ${store} }).then(() => "kept", (error) => error.message);
    return [await fetch(handles[0]), await fetch(handles[99]), (await require("./lib/addon.cjs").loadAddon().storeUsage(${store})).bytes];
  }`);
  expect(outcome).toEqual([expect.stringContaining("evicted"), "kept", expect.toSatisfy((bytes) => bytes <= 1e6)]);
});

test("the tools' replies stay bounded when ten times the most is asked for", async () => {
  const { results } = await sandbox().run({
    steps: [
      bash("seq 200000 | tr '\\n' ,"),
      ([cut]) => ({ tool: "history_get", args: { entryId: cut.match(/stow\d+/)[0], maxChars: 500_000 } }),
      { tool: "history_search", args: { query: "seq", limit: 500 } },
    ],
  });
  expect(results[0].length).toBeLessThanOrEqual(12_000);
  expect(results[1]).toMatch(/\[chars 0-50000 of \d+; next offset 50000\]$/);
  expect(results[2]).toContain("seq 200000");
});
