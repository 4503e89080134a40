// The work is large, so that the abort comes while it is under way.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, sandbox } from "../support/pi.ts";
import { sessionText, user } from "../support/sessions.ts";

test.each([
  ["history_search", { query: "filler words", scope: "project" }],
  ["history_get", { entryId: "ffff", scope: "project" }],
  ["bash", { command: "yes noisy | head -c 100000000" }],
])("after an abort during %s, the session goes on", async (tool, args) => {
  const box = sandbox();
  const large = sessionText(
    Array.from({ length: 20_000 }, () => user("filler words ".repeat(200))),
    { cwd: box.cwd },
  );
  writeFileSync(join(box.sessionDir, "large.jsonl"), large);
  const pi = await box.rpc({ steps: [{ tool, args }] });
  const aborted = pi.prompt("go");
  await pi.waitFor((event) => event.type === "tool_execution_start", 0);
  await pi.send({ type: "abort" });
  await aborted;
  pi.model.remaining.push(bash('for i in $(seq 300); do echo "waiting"; done'));
  await pi.prompt("again");
  expect(pi.model.results.at(-1)).toContain("history_get");
  expect(pi.events.filter((event) => event.type === "extension_error" || event.method === "notify")).toEqual([]);
});
