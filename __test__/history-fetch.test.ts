import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { compact, getHistory, searchHistory } from "../lib/index.cjs";
import { writeIn } from "../scripts/scripted-pi/sandbox.ts";
import { bash, entriesOf, handleIn, sandbox } from "./support/pi.ts";
import { assistant, idOf, sessionText, toolResult, user } from "./support/sessions.ts";

const get = (entryId, more = {}) => ({ tool: "history_get", args: { entryId, ...more } });
const KEY = `ghp_${"Zq7".repeat(12)}`;
const LOG = Array.from({ length: 3_000 }, (_, n) => `2026-01-05T09:00:01Z INFO row ${n + 1} ok\n`).join("");
const call = (command) => ({ type: "toolCall", id: "c", name: "bash", arguments: { command } });

test("calls, results and originals of this branch come back exact, and the rest says that it was redacted", async () => {
  const box = sandbox();
  const store = { dir: join(box.agentDir, "stow/store") };
  const [ours, theirs] = await Promise.all(["a", "b"].map((tag) => compact({ text: `${tag} ${KEY}\n${LOG}`, store })));
  const items = [
    user(`use ${KEY}`),
    assistant([{ type: "text", text: "Pushing." }, call(`push ${KEY}`)]),
    toolResult("bash", `sent ${KEY}`),
    toolResult("bash", `abandoned ${KEY}\n${theirs.text}`),
    { ...toolResult("bash", ours.text), parentId: idOf(2) },
    toolResult("history_search", `in cut text: history_get ${theirs.handle}`),
  ];
  const session = box.write("own.jsonl", sessionText(items, { cwd: box.cwd }));
  const other = [{ ...toolResult("bash", `other ${KEY}`), id: "f0000001" }];
  writeIn(box.sessionDir, "other.jsonl", sessionText(other, { id: "other", cwd: box.cwd }));
  const exact = [idOf(1), idOf(2), ours.handle, idOf(4)];
  const hidden = [idOf(0), idOf(3), theirs.handle, "f0000001"];
  const { results } = await box.run({ session, steps: [[...exact, ...hidden].map((id) => get(id))] });
  for (const reply of results.slice(0, exact.length)) {
    expect(reply).toContain(KEY);
    expect(reply).not.toMatch(/redacted/i);
  }
  for (const reply of results.slice(exact.length)) {
    expect(reply).not.toContain("Zq7");
    expect(reply).toMatch(/\[secrets were redacted.*\]$/);
  }
  expect(results[1]).toMatch(new RegExp(`^\\[${idOf(2)} .*called in ${idOf(1)}: bash command: push ${KEY}\\]\\nsent`));
});

test("an original is read by line, by its handle or by its result's id", async () => {
  const box = sandbox();
  const session = join(box.cwd, "s.jsonl");
  const resultId = () => entriesOf(session).find((entry) => entry.message?.role === "toolResult").id;
  const { results } = await box.run({
    session,
    steps: [
      bash("seq -f 'row %g' 9000; exit 3"),
      ([cut]) => [
        get(handleIn(cut), { lines: "930-932" }),
        get(resultId(), { matching: "ROW 777", textSearch: "" }),
        get(resultId(), { maxChars: 12 }),
      ],
    ],
  });
  expect(results[1]).toBe("row 930\nrow 931\nrow 932\n[lines 930-932 of 9000]");
  expect(results[2]).toMatch(/\]\n777:row 777\n7770:row 7770\n.*\n\[11 matching lines of 9000\]$/s);
  expect(results[3]).toMatch(/exited with code 3; its original, stow\d+.*\]\nrow 1\nrow 2\n\n\[chars 0-12 of/);
});

test("an original that is gone is reported as gone", async () => {
  const box = sandbox();
  const store = { dir: join(box.cwd, "store") };
  const { text } = await compact({ text: LOG, store });
  const shared = { paths: [box.write("s.jsonl", sessionText([toolResult("bash", text)]))], store };
  expect((await getHistory({ ...shared, entryId: idOf(0), lines: "1500" })).text).toContain("row 1500 ok");
  rmSync(store.dir, { recursive: true });
  for (const wanted of [{ textSearch: "row 1500" }, { lines: "1500" }]) {
    await expect(getHistory({ ...shared, entryId: idOf(0), ...wanted })).rejects.toThrow("not in the store");
  }
  expect(await getHistory({ ...shared, entryId: idOf(0), original: true })).toMatchObject({
    text,
    reply: expect.stringMatching(/as compacted.*not in the store/),
  });
  const found = await searchHistory({ ...shared, query: "1500", includeToolResults: true, withReply: true });
  expect(found).toMatchObject({ missingOriginals: 1, reply: expect.stringContaining("gone from the store") });
});

test("a checkpoint and a context edit are no hits, and the checkpoint can still be fetched", async () => {
  const items = [
    user("the kiln"),
    { type: "compaction", summary: "User: the kiln", details: { stow: { version: 1 } } },
    { type: "context_edit", targetId: idOf(0), replacement: { content: "kiln" } },
  ];
  const paths = [sandbox().write("s.jsonl", sessionText(items))];
  expect((await searchHistory({ paths, query: "kiln" })).hits).toMatchObject([{ entryId: idOf(0) }]);
  expect((await getHistory({ paths, entryId: idOf(1) })).text).toBe("User: the kiln");
});
