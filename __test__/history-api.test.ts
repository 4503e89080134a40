import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { getHistory, redact, searchHistory } from "../lib/index.cjs";
import { sandbox } from "./support/pi.ts";
import { assistant, idOf, sessionText, toolResult, user } from "./support/sessions.ts";

const fileOf = (items, header?) => sandbox().write("session.jsonl", sessionText(items, header));
const idsFor = async (path, query, more = {}) =>
  (await searchHistory({ paths: [path], query, ...more })).hits.map((hit) => hit.entryId);
const KEY = `ghp_${"Zq7".repeat(12)}`;

describe("searchHistory", () => {
  test("a hit says where it is", async () => {
    const path = fileOf([user("hello"), user("🙂 Always deploy from the release branch")]);
    const { hits } = await searchHistory({ paths: [path], query: "deploying releases" });
    expect(hits).toMatchObject([
      { entryId: idOf(1), path, line: 3, role: "user", timestamp: "2026-01-02T00:00:00.000Z" },
    ]);
    expect(hits[0].highlights.map((range) => hits[0].snippet.slice(...range))).toEqual(["deploy", "release"]);
  });

  test.each([
    ["a word inside unspaced Chinese", "我们比较了几个编排器的性能", "编排器"],
    ["Korean with a particle attached", "한번 더 리뷰를 해줘", "리뷰"],
    ["a quote", 'he said "no" twice', 'said "no" twice'],
    ["a backslash", "open C:\\temp\\new", '"C:\\temp\\new"'],
    ["a line break", "first line\nsecond line", '"line\nsecond"'],
    ["another letter case", "ОШИБКА сборки", "ошибка"],
    ["coloured text", "\x1b[31merror\x1b[0m", "error"],
    ["text beside a lone surrogate", "torn \ud83d emoji", "emoji"],
  ])("finds %s, also behind \\u escapes", async (_name, said, query) => {
    const plain = sessionText([user("unrelated"), user(said)]);
    const escaped = plain.replace(/[^\0-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
    const box = sandbox();
    expect(await idsFor(box.write("plain.jsonl", plain), query)).toEqual([idOf(1)]);
    expect(await idsFor(box.write("escaped.jsonl", escaped), query)).toEqual([idOf(1)]);
  });

  test("formats 1 to 3, a BOM, CRLF, blank lines and no last newline give one result", async () => {
    const items = (custom) => [user("ledger one"), { role: custom, content: "the ledger" }, assistant("ledger ledger")];
    const current = sessionText(items("custom"));
    const box = sandbox();
    const outcomes = [];
    for (const content of [
      current,
      sessionText(items("hookMessage"), { version: 2 }),
      sessionText(items("hookMessage"), { version: 1 }),
      `\ufeff${current}`,
      current.replaceAll("\n", "\r\n"),
      `\n${current.replaceAll("\n", "\n \n")}`,
      current.trimEnd(),
    ]) {
      const paths = [box.write("variant.jsonl", content)];
      const { hits, malformedLines } = await searchHistory({ paths, query: "ledger" });
      const fetched = await getHistory({ paths, entryId: hits[0].entryId });
      outcomes.push([hits.map(({ role, snippet, score }) => [role, snippet, score]), malformedLines, fetched.text]);
    }
    expect(outcomes[0][0]).toHaveLength(3);
    expect(outcomes).toEqual(outcomes.map(() => outcomes[0]));
  });

  test("roles are left out by default, and naming one includes it", async () => {
    const call = { type: "toolCall", id: "c", name: "bash", arguments: { command: "grep ledger" } };
    const path = fileOf([
      assistant([call]),
      toolResult("bash", "ledger"),
      { role: "bashExecution", command: "ls", output: "ledger" },
      { role: "bashExecution", command: "cat", output: "ledger", excludeFromContext: true },
      assistant([], { errorMessage: "ledger overloaded" }),
      { type: "compaction", summary: "about the ledger" },
      { type: "custom_message", content: "ledger" },
      { role: "system", content: "ledger" },
    ]);
    const found = async (more) => (await idsFor(path, "ledger", more)).sort();
    expect(await found({})).toEqual([0, 4, 5, 6].map(idOf));
    expect(await found({ includeToolResults: true, includeBashOutput: true })).toEqual([0, 1, 2, 4, 5, 6].map(idOf));
    expect(await found({ role: "bashExecution" })).toEqual([idOf(2)]);
    expect(await found({ role: "summary" })).toEqual([idOf(5)]);
    expect(await found({ since: "2026-01-05", until: "2026-01-07" })).toEqual([4, 5].map(idOf));
    expect(await found({ since: new Date(-8e15), until: new Date(8e15) })).toEqual(await found({}));
    await expect(getHistory({ paths: [path], entryId: idOf(3) })).rejects.toThrow("not shown");
    expect((await getHistory({ paths: [path], entryId: idOf(2), after: 1 })).reply).not.toContain("cat");
  });

  test("the branch ends at the leaf, which need not be the last line", async () => {
    const path = fileOf([user("root"), user("ledger left"), { ...user("ledger right"), parentId: idOf(0) }]);
    expect(await idsFor(path, "ledger")).toEqual([idOf(2)]);
    expect(await idsFor(path, "ledger", { leafId: idOf(1) })).toEqual([idOf(1)]);
    expect(await idsFor(path, "ledger", { scope: "all" })).toHaveLength(2);
  });

  test("a folder's other files and malformed lines are reported", async () => {
    const box = sandbox();
    box.write("deep/er/a.jsonl", `${sessionText([user("ledger")])}not json\n{"type":"message",}\n{"type":"mess`);
    const other = box.write("log.jsonl", '{"level":"info"}\n');
    expect(await searchHistory({ paths: [box.cwd], query: "ledger" })).toMatchObject({
      hits: [{ line: 2 }],
      malformedLines: 3,
      skippedFiles: [{ path: other, reason: expect.stringContaining("not a pi session") }],
    });
  });

  test("bad input names its cause", async () => {
    const box = sandbox();
    const good = box.write("good.jsonl", sessionText([user("x")]));
    for (const [options, cause] of [
      [{ paths: [box.write("wide.jsonl", Buffer.from(`\ufeff${sessionText([])}`, "utf16le"))] }, "UTF-16"],
      [{ paths: [box.write("notes.txt", "# notes")] }, "not a pi session"],
      [{ paths: [box.write("list.jsonl", '[{"type":"session"}]')] }, "is a JSON array"],
      [{ paths: [box.write("cr.jsonl", sessionText([user("x")]).replaceAll("\n", "\r"))] }, "CR alone"],
      [{ paths: [join(box.cwd, "gone.jsonl")] }, "gone.jsonl"],
      [{ paths: [] }, "paths is empty"],
      [{ query: "  " }, "query is empty"],
      [{ query: "x".repeat(2_001) }, "limit is 2,000"],
      [{ limit: -1 }, "limit must be"],
      [{ role: "robot" }, "robot"],
      [{ scope: "world" }, "world"],
      [{ since: "soon" }, "not a date"],
      [{ since: "2026-02-30" }, "not a date"],
    ]) {
      await expect(searchHistory({ paths: [good], query: "x", ...options })).rejects.toThrow(cause);
    }
  });

  test("no cut of a snippet or a page shows part of a secret", async () => {
    const path = fileOf(
      Array.from({ length: 40 }, (_, index) => user(`deploy ${"pad ".repeat(index + 30)}--token=${KEY} end`)),
    );
    const { hits } = await searchHistory({ paths: [path], query: "deploy", limit: 40 });
    expect(hits).toHaveLength(40);
    expect(JSON.stringify(hits)).not.toContain("Zq7");
    expect(
      (await getHistory({ paths: [path], entryId: idOf(0), offset: 140, before: 1, after: 1 })).reply,
    ).not.toContain("Zq7");
    expect(redact(`push ${KEY} at 3f786850e387550fdab836ed7e6dc881de23001b`)).toBe(
      "push [REDACTED] at 3f786850e387550fdab836ed7e6dc881de23001b",
    );
  });
});

describe("getHistory", () => {
  test("takes a unique prefix and lists the candidates of an ambiguous one", async () => {
    const paths = [
      fileOf([
        { ...user("first"), id: "abc11111" },
        { ...user("second"), id: "abc22222" },
      ]),
    ];
    expect(await getHistory({ paths, entryId: "abc2" })).toMatchObject({ entryId: "abc22222", text: "second" });
    await expect(getHistory({ paths, entryId: "abc" })).rejects.toThrow(/abc11111 user: first\nabc22222 user: second/);
    await expect(getHistory({ paths, entryId: "fff" })).rejects.toThrow("No entry");
  });

  test("one id in two sessions is told apart by its session", async () => {
    const box = sandbox();
    for (const id of ["one", "two"]) box.write(`${id}.jsonl`, sessionText([user(`from ${id}`)], { id }));
    await expect(getHistory({ paths: [box.cwd], entryId: idOf(0) })).rejects.toThrow(`${idOf(0)}@two`);
    expect((await getHistory({ paths: [box.cwd], entryId: `${idOf(0)}@two` })).text).toBe("from two");
  });

  test("neighbours come from the entry's own branch", async () => {
    const items = [
      user("root"),
      user("left"),
      { ...user("right"), parentId: idOf(0) },
      { ...user("below left"), parentId: idOf(1) },
    ];
    const paths = [fileOf([...items, { ...user("below right"), parentId: idOf(2) }])];
    const said = async (more) =>
      (await getHistory({ paths, entryId: idOf(1), before: 1, after: 1, ...more })).reply.match(/^[^[\n].*/gm);
    expect(await said({})).toEqual(["root", "left", "below left"]);
    expect(await said({ scope: "all" })).toEqual(["root", "left", "right"]);
  });

  test("following the next offset gives any text back whole", async () => {
    const box = sandbox();
    const property = fc.asyncProperty(
      fc.string({ unit: "grapheme", minLength: 1 }),
      fc.integer({ min: 1, max: 64 }),
      async (said, maxChars) => {
        const paths = [box.write("paged.jsonl", sessionText([user(said)]))];
        let joined = "";
        for (let offset = 0; offset !== undefined; ) {
          const page = await getHistory({ paths, entryId: idOf(0), offset, maxChars });
          expect(page.text.isWellFormed()).toBe(true);
          if (page.nextOffset) expect(page.reply).toContain(`next offset ${page.nextOffset}`);
          [joined, offset] = [joined + page.text, page.nextOffset];
        }
        expect(joined).toBe(said);
      },
    );
    await fc.assert(property, { seed: 7, numRuns: 60 });
  });
});
