// A real search, compaction and fetch, with nothing but Node: for a binary on its own platform.
// It tests the pi-stow that the current folder resolves, or the binary that PI_STOW_ADDON names.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

/** @type {typeof import("../../lib/index.cjs")} */
const { compact, getHistory, searchHistory } = createRequire(resolve("package.json"))("pi-stow");

const folder = mkdtempSync(join(tmpdir(), "pi-stow-smoke-"));
try {
  const store = { dir: join(folder, "store") };
  const text = `${"test parser::case ... ok\n".repeat(2_000)}error: the ledger is unbalanced\n`;
  const compacted = await compact({ text, command: "cargo test", store });
  assert.ok(compacted.text.length < 1_000 && compacted.text.includes("error: the ledger is unbalanced"));
  assert.equal((await getHistory({ entryId: compacted.handle ?? "", store, maxChars: text.length })).text, text);

  const message = { role: "user", content: `${"filler ".repeat(100)}Toujours vérifier le ledger` };
  const lines = [
    { type: "session", version: 3, id: "smoke" },
    { type: "message", id: "0a0b0c0d", parentId: null, message },
  ];
  writeFileSync(join(folder, "session.jsonl"), lines.map((line) => JSON.stringify(line)).join("\n"));
  for (const query of ["verifier", "LEDGERS"]) {
    assert.equal((await searchHistory({ paths: [folder], query })).hits[0]?.entryId, "0a0b0c0d");
  }
  console.log(`pi-stow works on ${process.platform} ${process.arch}`);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
