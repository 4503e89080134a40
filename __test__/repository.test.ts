// What a checkpoint and a hand-over say of the repository comes from git.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { askGit } from "../lib/git.cjs";
import { handOver } from "../lib/index.cjs";
import { bash, entriesOf, projectRoot, sandbox } from "./support/pi.ts";
import { done, lines, meter, read } from "./support/pruning.ts";

function repository() {
  const box = sandbox({ pruning: { maxContextTokens: 30_000 } });
  const git = (...args) => execFileSync("git", args, { cwd: box.cwd, env: box.env, stdio: "pipe" });
  git("init", "-b", "trunk");
  git("config", "user.name", "Tester");
  git("config", "user.email", "tester@example.com");
  box.write("pay.ts", "one\n");
  git("add", ".");
  git("commit", "-m", "Start");
  return { box, git };
}

/** Commits twice, takes the second back, and reads until there is a checkpoint. */
async function checkpointOf(box, launch = {}) {
  const reads = Array.from({ length: 12 }, (_, file) =>
    read(box.write(`../${file}.txt`, lines(file, 230)), `c${file}`),
  );
  const commit = (subject) => bash(`echo ${subject} >> pay.ts && git commit -am ${subject}`);
  const steps = [commit("Stands"), commit("Undone"), bash("git reset -q HEAD~"), ...reads, done];
  const { sessionFile } = await box.run({ steps, usageOf: meter().usageOf, ...launch });
  return { sessionFile, text: entriesOf(sessionFile).find(({ type }) => type === "compaction").summary };
}

test("they give the branch, what is uncommitted, the commits that stand, and a merge under way", async () => {
  const { box, git } = repository();
  const { text, sessionFile } = await checkpointOf(box);
  expect(text).toMatch(/Branch: trunk\nUncommitted:\n M pay\.ts\n\n.*on that branch.*\n\w{7} Stands\n\n/);
  expect(text).not.toContain("Undone");

  git("commit", "-am", "Ours");
  git("switch", "-c", "side", "HEAD~");
  box.write("pay.ts", "theirs\n");
  git("commit", "-am", "Theirs");
  expect(() => git("merge", "trunk")).toThrow();
  expect((await handOver({ path: sessionFile })).text).toContain(
    "Branch: side\nA merge is under way.\nUncommitted:\nUU pay.ts",
  );
});

test.each(["is not trusted", "has another bash"])(
  "in a project that %s, git's words are quoted as not checked",
  async (how) => {
    const { box } = repository();
    const remote = box.write(
      "../remote.ts",
      `import { createBashToolDefinition } from "@earendil-works/pi-coding-agent";
    export default (pi) => pi.registerTool(createBashToolDefinition(process.cwd()));`,
    );
    const launch = how === "is not trusted" ? { args: ["--no-approve"] } : { extensions: [projectRoot, remote] };
    const { text } = await checkpointOf(box, launch);
    expect(text).toMatch(/not checked against the repository\]\n\[trunk \w+\] Undone/);
    expect(text).not.toContain("Branch:");
  },
);

test("git takes no lock and runs none of the repository's programs", async () => {
  const { box, git } = repository();
  const sign = join(box.root, "ran");
  box.write(".gitattributes", "* filter=odd\n");
  for (const key of ["core.fsmonitor", "filter.odd.clean", "filter.odd.process"]) git("config", key, `touch '${sign}'`);
  git("config", "filter.odd.required", "true");
  box.write("pay.ts", "two\n");
  const index = readFileSync(join(box.cwd, ".git/index"));
  expect((await askGit(box.cwd)).status).toContain(" ? pay.ts");
  expect([existsSync(sign), readFileSync(join(box.cwd, ".git/index"))]).toEqual([false, index]);
  expect(await askGit(box.agentDir)).toBeUndefined();
});
