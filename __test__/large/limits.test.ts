// The stated limits that take hundreds of megabytes at ten times their size, in a process with capped memory and time.
import { createHash } from "node:crypto";
import { appendFileSync, truncateSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { zstdCompressSync } from "node:zlib";
import { expect, test } from "vitest";
import { capped } from "../support/capped.ts";
import { sandbox } from "../support/pi.ts";
import { idOf, sessionText, user } from "../support/sessions.ts";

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
