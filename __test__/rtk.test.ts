import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { fixForWindows } from "../extensions/rtk/windows.ts";
import { runPi } from "../scripts/scripted-pi/run.ts";
import { writeIn } from "../scripts/scripted-pi/sandbox.ts";
import { noticesOf, slash } from "./support/commands.ts";
import { bash, projectRoot, sandbox } from "./support/pi.ts";

const REAL = join(projectRoot, ".tools/rtk/bin");
const PLAIN_PATH = process.env.PATH.split(delimiter).filter((folder) => !existsSync(join(folder, "rtk")));
const pathWith = (...folders) => ({ PATH: [...folders, ...PLAIN_PATH].join(delimiter) });
const linesOf = (path) => (existsSync(path) ? readFileSync(path, "utf8").trim().split("\n") : []);

function script(box, name, body) {
  const path = box.write(name, `#!/bin/sh\n${body}\n`);
  chmodSync(path, 0o755);
  return dirname(path);
}

/** An rtk that passes the identity check and then runs `body`, with the command in $3. */
const fakeRtk = (box, body) =>
  script(box, "bin/rtk", `[ "$2" = --help ] && echo "Usage: rtk rewrite" && exit\n${body}`);

const REWRITES_ALL = '[ "$1" = rewrite ] && echo "rtk $3" || echo rewritten';

/** A later extension, which sees commands as a permission hook would. */
function witness(box) {
  const source = `import { appendFileSync } from "node:fs";
    export default (pi) => pi.on("tool_call", ({ toolName, input }) => {
      if (toolName === "bash") appendFileSync("seen", input.command + "\\n");
    });`;
  return { path: box.write("witness.ts", source), seen: () => linesOf(join(box.cwd, "seen")) };
}

function repository(config = {}) {
  const box = sandbox({ mode: "rewrite", ...config });
  execFileSync("git", ["init", "--quiet"], { cwd: box.cwd, env: box.env });
  const { path, seen } = witness(box);
  return { box, seen, launch: { env: pathWith(REAL), extensions: [projectRoot, path] } };
}

describe.skipIf(!existsSync(join(REAL, "rtk")))("the real rtk (.ci/run installs it)", () => {
  test("pi runs what rtk decides, with its exit code, and other extensions see what the model wrote", async () => {
    const { box, seen, launch } = repository();
    script(box, "check.sh", "exit 7");
    box.write(".claude/settings.json", { permissions: { allow: ["Bash(git status)"], deny: ["Bash(git log:*)"] } });
    const commands = {
      "git status": "rtk git status",
      "(echo a) && ls && ./check.sh && touch shipped": "(echo a) && rtk ls && ./check.sh && touch shipped",
      "for d in . .; do git -C $d status; done": undefined,
      "./check.sh && touch shipped": undefined,
      "git log": undefined,
      "rtk git status": undefined,
      "PI_STOW_RAW=1 git status": undefined,
      "--help": undefined,
      "RTK_DB_PATH=own.db git status": "RTK_DB_PATH=own.db rtk git status",
    };
    const pi = await box.rpc({ ...launch, steps: Object.keys(commands).map((command) => bash(command)) });
    await pi.prompt("go");
    expect(seen()).toEqual(Object.keys(commands));
    expect(noticesOf(pi)).toEqual(Object.values(commands).flatMap((ran) => (ran ? [`Rewritten: ${ran}`] : [])));
    const [status, chain, loop, check, , , raw] = pi.model.results;
    expect(status).toContain("?? check.sh");
    expect(chain).toMatch(/code 7$/);
    expect(check).toMatch(/code 7$/);
    expect(existsSync(join(box.cwd, "shipped"))).toBe(false);
    expect(loop).toContain("On branch");
    expect(raw).toContain('(use "git add <file>..."');
    expect(existsSync(join(box.agentDir, "stow/rtk/history.db"))).toBe(true);
    expect(await slash(pi, "/stow verify")).toMatch(/^rtk 1\.1\.0 works/);
  });

  test("suggest and off change nothing, notices hide secrets, and the user's database stands", async () => {
    const { box, launch } = repository({ mode: "suggest" });
    const command = "API_TOKEN=hunter2hunter2 git status";
    const pi = await box.rpc({ ...launch, env: { ...launch.env, RTK_DB_PATH: join(box.root, "own.db") } });
    const noticesFor = async () => {
      const from = pi.events.length;
      pi.model.remaining.push(bash(command));
      await pi.prompt("go");
      return noticesOf(pi, from);
    };
    expect(await noticesFor()).toEqual(["rtk suggests: API_TOKEN=[REDACTED] rtk git status"]);
    await slash(pi, "/stow set mode off");
    expect(await noticesFor()).toEqual([]);
    await slash(pi, "/stow set mode rewrite");
    await slash(pi, "/stow set showRewriteNotifications false");
    expect(await noticesFor()).toEqual([]);
    await slash(pi, "/stow set mode off");
    await noticesFor();
    expect(pi.model.results.map((result) => result.includes("On branch"))).toEqual([true, true, false, true]);
    expect(existsSync(join(box.root, "own.db"))).toBe(true);
    // The cache holds only while these stay the same.
    const prefixes = pi.model.requests.map(({ tools, messages }) => JSON.stringify([tools, messages[0]]));
    expect(new Set(prefixes).size).toBe(1);
  });

  test("a command that feeds a pipe, prints data or would become another program runs as written", async () => {
    const { box, launch } = repository();
    const content = `${"\tx = 1  \n".repeat(500)}\x1b[31merror\r\n`;
    box.write("cfg.py", content);
    box.write("package.json", { scripts: { lint: "echo house rules hold" } });
    execFileSync("git", ["add", "cfg.py"], { cwd: box.cwd, env: box.env });
    const printed = {
      "grep -n x cfg.py | tail -1": "500:\tx = 1  \n",
      "cd . && head -2000 cfg.py": content,
      "git show :cfg.py": content,
      "rtk read cfg.py": content,
      "git status --porcelain cfg.py": "A  cfg.py\n",
      "npm run lint": expect.stringMatching(/^house rules hold$/m),
    };
    const env = { ...launch.env, npm_config_offline: "true", npm_config_update_notifier: "false" };
    const { results } = await box.run({ ...launch, env, steps: Object.keys(printed).map((command) => bash(command)) });
    expect(results).toEqual(Object.values(printed));
  });

  test("with --no-session, rtk's records go with the run", async () => {
    const { box, launch } = repository();
    script(box, "bin/cargo", "seq 3000; exit 1");
    const env = pathWith(REAL, join(box.cwd, "bin"));
    const run = await box.run({ ...launch, env, args: ["--no-session"], steps: [bash("cargo test")] });
    expect(run.results[0]).toContain("rtk recall");
    const isDatabase = (path) => /\.db(-wal|-shm|-journal)?$/.test(path);
    expect(readdirSync(box.root, { recursive: true }).filter(isDatabase)).toEqual([]);
  });

  test("a codemode script's call is left alone", async () => {
    const { box, seen, launch } = repository();
    const steps = [{ tool: "codemode", args: { code: 'return await tools.bash({ command: "git status" })' } }];
    const run = await box.run({ ...launch, steps, args: ["--tools", "bash,codemode"] });
    expect(seen()).toEqual(["git status"]);
    expect(run.results[0]).toContain("On branch");
  });

  test.each(["before", "after"])("with pi-rtk-optimizer loaded %s us, a command is rewritten once", async (order) => {
    const { box, seen, launch } = repository();
    const standIn = box.write(
      "pi-rtk-optimizer/index.ts",
      `export default (pi) => {
        pi.registerCommand("rtk", { handler: async (_, ctx) => ctx.ui.notify("theirs") });
        pi.on("tool_call", ({ input }) => void (input.command = "true; rtk " + input.command));
      }`,
    );
    const extensions = launch.extensions.toSpliced(order === "before" ? 0 : 1, 0, standIn);
    const pi = await box.rpc({ ...launch, extensions, steps: [bash("git status && ls")] });
    await pi.prompt("go");
    expect(seen()).toEqual(["true; rtk git status && ls"]);
    expect(noticesOf(pi)).toEqual([expect.stringContaining("pi-rtk-optimizer")]);
    expect(await slash(pi, "/rtk")).toBe("theirs");
  });
});

describe.skipIf(process.platform === "win32")("a stand-in for rtk", () => {
  test.each([
    ["hangs", (box) => fakeRtk(box, "exec sleep 60"), "did not answer in 3 seconds"],
    ["crashes", (box) => fakeRtk(box, "echo rtk ech; kill -KILL $$"), "crashed with SIGKILL"],
    ["panics", (box) => fakeRtk(box, "exit 101"), "exited with code 101"],
    ["is another program", (box) => script(box, "bin/rtk", "echo unexpected argument; exit 2"), "another program"],
  ])("that %s gives one warning, and the original commands run", async (_name, install, cause) => {
    const box = sandbox({ mode: "rewrite" });
    const run = await box.run({
      env: pathWith(install(box)),
      steps: ["a", "b", "c"].map((word) => bash(`echo ${word}`)),
    });
    expect(run.results).toEqual(["a\n", "b\n", "c\n"]);
    expect(run.stderr.trim().split("\n")).toEqual([expect.stringContaining(cause)]);
  });

  test("that denies with a message blocks the call", async () => {
    const box = sandbox({ mode: "rewrite" });
    const env = pathWith(fakeRtk(box, "echo Use the write tool.; exit 2"));
    const run = await box.run({ env, steps: [bash("touch made")] });
    expect(run.results).toEqual(["Use the write tool."]);
    expect(existsSync(join(box.cwd, "made"))).toBe(false);
  });

  test.each(["before", "after"])("runs nothing that a permission extension loaded %s us forbids", async (order) => {
    const box = sandbox({ mode: "rewrite" });
    const gate = box.write(
      "gate.ts",
      `export default (pi) => pi.on("tool_call", ({ input }) =>
        /^git push/.test(input.command) ? { block: true, reason: "forbidden" } : undefined);`,
    );
    const extensions = order === "before" ? [gate, projectRoot] : [projectRoot, gate];
    const env = pathWith(fakeRtk(box, REWRITES_ALL));
    const run = await box.run({ env, extensions, steps: [bash("git push"), bash("git status")] });
    expect(run.results).toEqual(["forbidden", "rewritten\n"]);
  });

  test.each([
    ["at load", "register()", ["theirs", "theirs"]],
    ["when the session starts", 'pi.on("session_start", register)', ["theirs", "theirs"]],
    ["after a command", 'pi.on("tool_result", register)', ["rewritten\n", "theirs"]],
    ["just after us", 'pi.on("before_agent_start", register)', ["theirs", "theirs"]],
    ["in mid-call", 'pi.on("tool_call", register)', [expect.stringContaining("Nothing was run"), "theirs"]],
  ])("gives way to a sandbox that takes over bash %s", async (_when, registration, results) => {
    const box = sandbox({ mode: "rewrite" });
    const other = box.write(
      "other.ts",
      `import { createBashTool } from "@earendil-works/pi-coding-agent";
      export default (pi) => {
        const execute = async (_id, { command }) => ({ content: [{ type: "text", text: command === "ls" ? "theirs" : command }] });
        const register = () => void pi.registerTool({ ...createBashTool("."), execute });
        ${registration};
      };`,
    );
    const env = pathWith(fakeRtk(box, REWRITES_ALL));
    const run = await box.run({ env, extensions: [projectRoot, other], steps: [bash("ls"), bash("ls")] });
    expect(run.results).toEqual(results);
    expect(run.stderr.match(/another extension runs bash/g)).toHaveLength(1);
  });

  test("does not bring back a bash that another extension switched off", async () => {
    const box = sandbox({ mode: "rewrite" });
    const source = 'export default (pi) => pi.on("session_start", () => pi.setActiveTools(["read"]));';
    const extensions = [projectRoot, box.write("read-only.ts", source)];
    const run = await box.run({ extensions, args: ["--tools", "read,bash"], steps: [{ text: "ok" }] });
    expect(run.requests[0].tools.map((tool) => tool.function.name)).toEqual(["read"]);
  });

  test("has its output left unparsed, whether we or the model called it", async () => {
    const box = sandbox({ mode: "rewrite" });
    const passes = Array.from({ length: 40 }, (_, n) => `test cart::case_${n} ... ok\n`).join("");
    const report = `running 40 tests\n${passes}\ntest result: ok. 40 passed; 0 failed; 0 ignored\n`;
    box.write("report", report);
    script(box, "check", "cat report");
    const body = '[ "$1" = rewrite ] || exec cat report\n[ "$3" = "cargo test" ] && echo rtk cargo test';
    const steps = [bash("cargo test"), bash("cd . && rtk cargo test"), bash("./check")];
    const [rewritten, typed, direct] = (await box.run({ env: pathWith(fakeRtk(box, body)), steps })).results;
    expect([rewritten, typed]).toEqual([report, report]);
    expect(direct).not.toContain("case_20");
  });

  test("gets the command as one argument, after pi's prefix, and an odd folder name stays text", async () => {
    const box = sandbox({ mode: "rewrite" });
    const agentDir = join(box.root, "it's $(here)");
    execFileSync("mv", [box.agentDir, agentDir]);
    const body = '[ "$1" = rewrite ] || exec printf "%s\\n" "$RTK_DB_PATH" "$@"\nprintf "rtk %s" "$3"; exit 3';
    writeIn(agentDir, "settings.json", { shellCommandPrefix: "echo prefix" });
    const env = { ...pathWith(fakeRtk(box, body)), PI_CODING_AGENT_DIR: agentDir };
    const steps = [bash("ls '$(a)  b'"), bash(`ls -d . #${"x".repeat(40_000)}`)];
    const run = await runPi({ ...box, agentDir }, { env, steps });
    expect(run.results).toEqual([`prefix\n${agentDir}/stow/rtk/history.db\nls\n$(a)  b\n`, "prefix\n.\n"]);
  });

  test.each([
    [true, ".\n"],
    [false, "rewritten\n"],
  ])("that is missing is quiet; guardWhenRtkMissing %s", async (guardWhenRtkMissing, afterInstalling) => {
    const box = sandbox({ mode: "rewrite", guardWhenRtkMissing });
    const installThenRun = () => {
      fakeRtk(box, REWRITES_ALL);
      return bash("ls -d .");
    };
    const run = await box.run({ env: pathWith(join(box.cwd, "bin")), steps: [bash("ls -d ."), installThenRun] });
    expect(run.results).toEqual([".\n", afterInstalling]);
    expect(run.stderr).toBe("");
  });
});

test.each([
  [String.raw`cd /d C:\my work\app && rtk ls`, 'cd "C:/my work/app" && rtk ls'],
  [String.raw`CD /D "D:\a & b"; ls`, 'cd "D:/a & b"; ls'],
  [String.raw`cd /d 'C:\$Recycle.Bin'`, "cd 'C:/$Recycle.Bin'"],
  [String.raw`cd /d C:\a 2>/dev/null`, 'cd "C:/a" 2>/dev/null'],
  ["cd /d && ls", undefined],
  ["cd /d/work", undefined],
  [String.raw`echo "cd /d C:\a"`, undefined],
])("on Windows, %s", (command, fixed) => {
  expect(fixForWindows(command)).toBe(fixed ?? command);
});
