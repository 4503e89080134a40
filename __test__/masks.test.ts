// What another extension hides stays hidden.
import { readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { handOver } from "../lib/index.cjs";
import { stowPaths } from "../lib/paths.cjs";
import { slash } from "./support/commands.ts";
import { bash, handleIn, projectRoot, sandbox } from "./support/pi.ts";
import { checkpointsIn, done, lines, meter, note, read, sessionFileOf } from "./support/pruning.ts";

const MASK = `export default (pi) => pi.on("tool_result", ({ content }) =>
  ({ content: content.map((block) => ({ ...block, text: block.text.replaceAll("swordfish", "***") })) }));`;
/** pi shows only its end, so the first line is in pi's file alone. */
const LONG = "echo 'ERROR: login as sword''fish failed'; yes 'still waiting' | head -9000; echo 'bye, sword''fish'";

function filesBelow(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "utf8"));
}

test.each(["first", "last"])("a mask loaded %s covers the result, its original and the search", async (place) => {
  const box = sandbox();
  const mask = box.write("mask.ts", MASK);
  const { results, requests } = await box.run({
    extensions: place === "first" ? [mask, projectRoot] : [projectRoot, mask],
    steps: [
      bash(LONG),
      ([cut]) => [
        { tool: "history_get", args: { entryId: handleIn(cut), matching: "bye" } },
        { tool: "history_search", args: { query: "login bye", includeToolResults: true } },
      ],
    ],
  });
  expect(results[1]).toContain("bye, ***");
  expect(JSON.stringify([requests, filesBelow(stowPaths(box.agentDir).store)])).not.toContain("swordfish");
});

test("what an extension hides from each request is not quoted by a checkpoint", async () => {
  const box = sandbox({ pruning: { maxContextTokens: 30_000 } });
  const mask = box.write(
    "mask.ts",
    `export default (pi) => pi.on("context", ({ messages }) => {
      for (const { role, content } of messages) if (role === "toolResult") content[0].text = content[0].text.replaceAll("swordfish", "***");
    });`,
  );
  const reads = Array.from({ length: 12 }, (_, file) => read(box.write(`${file}.txt`, lines(file, 230)), `c${file}`));
  const steps = [
    read(box.write("db.js", 'const password = "swordfish";\n')),
    note("", "I mend db.js next."),
    ...reads,
    done,
  ];
  const { requests, sessionFile } = await box.run({ extensions: [projectRoot, mask], steps, usageOf: meter().usageOf });
  expect(checkpointsIn(sessionFile)).toHaveLength(1);
  expect(JSON.stringify(requests)).not.toContain("swordfish");
});

test("where no extension handles results, the error is found in the part that pi cut", async () => {
  expect((await sandbox().run({ steps: [bash(LONG)] })).results[0]).toContain("login as swordfish failed");
});

test("a pinned file that has become a link is not read, and a hand-over reads no pinned file", async () => {
  const box = sandbox();
  const [pinned, secret] = [box.write("RULES.md", "Use tabs."), box.write("../secret", "swordfish")];
  const pi = await box.rpc({ steps: [done] });
  await slash(pi, "/stow pin RULES.md");
  rmSync(pinned);
  symlinkSync(secret, pinned);
  await pi.prompt("Go.");
  expect(JSON.stringify(pi.model.requests)).toMatch(/pinned RULES\.md, but it has become a link/);
  expect(JSON.stringify(pi.model.requests)).not.toContain("swordfish");

  rmSync(pinned);
  box.write("RULES.md", "Use tabs.");
  expect((await handOver({ path: await sessionFileOf(pi) })).text).not.toContain("Use tabs.");
});
