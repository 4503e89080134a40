import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { compact, getHistory } from "../lib/index.cjs";
import { bash, handleIn, projectRoot, sandbox } from "./support/pi.ts";
import { isInstalled } from "./support/programs.ts";

const fixture = (name) => readFileSync(join(projectRoot, "__test__/fixtures/outputs", name, "output.txt"), "utf8");

test("a failing run piped through tail keeps its failures, and a later pi fetches the same bytes", async () => {
  const box = sandbox();
  const output = fixture("test-cargo-3fail");
  box.write("out.txt", output);
  box.write("test.sh", "cat out.txt; exit 101");
  const first = await box.run({ steps: [bash("cd . && sh test.sh 2>&1 | tail -n 500")] });
  const [seen] = first.results;
  for (const fact of ["currency.rs:222", "left: 1998", "246 passed; 3 failed"]) expect(seen).toContain(fact);
  expect(seen).not.toContain("... ok");

  const fetch = { tool: "history_get", args: { entryId: handleIn(seen), maxChars: 50_000 } };
  const resumed = await box.run({ session: first.sessionFile, steps: [fetch] });
  expect(resumed.results[0]).toContain(output.trimEnd());
});

test("git's state in a merge, and grep's three outcomes, reach the model", async () => {
  const box = sandbox();
  box.write("a.txt", "one\n");
  const conflict = `git init -qb main; git config user.name t; git config user.email t@example.com
      git add .; git commit -qm a; git checkout -qb other; echo two > a.txt; git commit -qam b
      git checkout -q main; echo three > a.txt; git commit -qam c; git merge other; touch new`;
  const searches = ["grep -E '(' a.txt", "grep x gone.txt", "grep absent a.txt"].map((command) => bash(command));
  const run = await box.run({ steps: [bash(conflict), [bash("git status"), ...searches]] });
  const [, status, badPattern, noFile, noMatch] = run.results;
  expect(status).toMatch(/You have unmerged paths.*git merge --abort.*both modified: +a\.txt/s);
  expect(badPattern).toMatch(/^grep: .*code 2$/s);
  expect(noFile).toMatch(/gone\.txt: No such file.*code 2$/s);
  expect(noMatch).toMatch(/^(\(no output\)\n\n)?Command exited with code 1$/);
});

// pi's grep tool runs ripgrep, and cannot download it offline.
test.skipIf(!isInstalled("rg"))("pi's grep tool is grouped by file, and keeps its notice", async () => {
  const box = sandbox();
  box.write("source/billing/invoices.ts", Array.from({ length: 60 }, (_, n) => `charge(${n});\n`).join(""));
  const steps = [{ tool: "grep", args: { pattern: "charge", limit: 50 } }];
  const { results } = await box.run({ args: ["--tools", "grep,history_get"], steps });
  expect(results[0]).toMatch(/^source\/billing\/invoices\.ts:1: charge\(0\);\n {2}2: charge\(1\);\n/);
  expect(results[0]).toMatch(/history_get stow\d+\]\n\n\[50 matches limit reached.*\]$/);
});

test("a codemode script gets its call's output whole", async () => {
  const code = `const result = await tools.bash({ command: "yes 'the same line again' | head -200" });
    return JSON.stringify(result).split("the same line again").length - 1;`;
  const box = sandbox();
  const run = await box.run({ args: ["--tools", "bash,codemode"], steps: [{ tool: "codemode", args: { code } }] });
  expect(run.results[0]).toMatch(/\b200\b/);
  expect(existsSync(join(box.agentDir, "stow/store/v1/objects"))).toBe(false);
});

describe("compact, for Node scripts", () => {
  const text = fixture("test-pytest-v-3fail");

  test("stores the original, and a dry run gives the same text", async () => {
    const store = { dir: join(sandbox().root, "store") };
    const result = await compact({ text, command: "pytest -v", exitCode: 1, store });
    expect(result.text).toMatch(/3 failed, 312 passed.*\n\nCommand exited with code 1$/s);
    expect(result.stages.map((stage) => stage.name)).toContain("tests");
    expect((await getHistory({ paths: [], entryId: result.handle, maxChars: 50_000, store })).text).toContain(text);
    expect(await compact({ text, command: "pytest -v", exitCode: 1, store: false })).toEqual(result);
  });

  test("rejects wrong settings and an aborted signal", async () => {
    await expect(compact({ text, settings: { truncate: { maxChars: 10 } } })).rejects.toThrow("from 1000 to 200000");
    await expect(compact({ text, signal: AbortSignal.abort(new Error("stop")) })).rejects.toThrow("stop");
  });

  test("cuts Korean and emoji into well-formed strings", async () => {
    for (let maxChars = 1001; maxChars <= 1064; maxChars++) {
      const result = await compact({
        text: "한국어 👩‍👩‍👧".repeat(500),
        settings: { truncate: { maxChars } },
        store: false,
      });
      expect(result.text).not.toMatch(/[\ufffd\p{Surrogate}]/u);
      expect([...result.text].length).toBeLessThanOrEqual(maxChars);
    }
  });
});
