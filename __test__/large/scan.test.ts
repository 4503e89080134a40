import { execFileSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { searchHistory } from "../../lib/index.cjs";
import { projectRoot, sandbox } from "../support/pi.ts";
import { sessionText, user } from "../support/sessions.ts";

test("a 200 MB session with a torn last line is searched in bounded memory, and can be aborted", async () => {
  const path = sandbox().write("session.jsonl", sessionText([]));
  const entry = (id, content) => `${JSON.stringify({ type: "message", id, parentId: null, message: user(content) })}\n`;
  const filler = "common words fill this session ".repeat(320);
  for (let block = 0; block < 20; block++) {
    appendFileSync(path, Array.from({ length: 1_000 }, (_, index) => entry(`${block}-${index}`, filler)).join(""));
  }
  appendFileSync(path, `${entry("needle", "the quillfeather ledger")}{"type":"message","id":"torn`);
  const script = `const before = process.resourceUsage().maxRSS;
    const { hits, malformedLines } = await require("pi-stow").searchHistory({ paths: [process.argv[1]], query: "quillfeather" });
    console.log(JSON.stringify([hits[0].entryId, malformedLines, (process.resourceUsage().maxRSS - before) / 1024]))`;
  const printed = execFileSync(process.execPath, ["-e", `(async () => { ${script} })()`, path], { cwd: projectRoot });
  expect(JSON.parse(printed)).toEqual(["needle", 1, expect.toSatisfy((megabytes) => megabytes < 100)]);

  const controller = new AbortController();
  const searching = searchHistory({ paths: [path], query: "common words", scope: "all", signal: controller.signal });
  controller.abort();
  await expect(searching).rejects.toMatchObject({ name: "AbortError" });
});
