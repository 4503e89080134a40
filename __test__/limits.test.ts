// Each stated limit at ten times its size, in a process with capped memory and time.
// Those of downloads and clones are among the web's tests, and those of hundreds of megabytes are in large/.
import { expect, test } from "vitest";
import { capped } from "./support/capped.ts";
import { bash, sandbox } from "./support/pi.ts";
import { sessionText, user } from "./support/sessions.ts";

test("ten times the most protected patterns are refused", () => {
  const paths = JSON.stringify([sandbox().write("session.jsonl", sessionText([user("ledger")]))]);
  expect(capped(`stow.analyzeSession({ paths: ${paths}, protect: Array(5000).fill("*.sql") })`)).toContain(
    "at most 500",
  );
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
