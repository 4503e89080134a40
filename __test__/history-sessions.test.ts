import { spawnSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { analyzeSession, getHistory, listSessions, searchHistory } from "../lib/index.cjs";
import { oldestNode, writeIn } from "../scripts/scripted-pi/sandbox.ts";
import { projectRoot, sandbox } from "./support/pi.ts";
import {
  assistant,
  claudeCodeText,
  codexText,
  idOf,
  projectSessionDir,
  sessionText,
  toolResult,
  user,
} from "./support/sessions.ts";

const search = (args) => ({ tool: "history_search", args });
const calls = (name, args) => assistant([{ type: "toolCall", id: "c", name, arguments: args }]);
const WORK = [
  user("Add a tariff table."),
  calls("write", { path: "src/tariff.py", content: "RATE = 3" }),
  toolResult("write", "ok"),
  calls("edit", { path: "missing.py", oldText: "a", newText: "b" }),
  { ...toolResult("edit", "No such file"), isError: true },
  user("Why is the rate 3?"),
  calls("bash", { command: "cd src && cat tariff.py" }),
  toolResult("bash", "RATE = 3"),
  user("What is the tax rate?"),
  assistant("Seven. Refunds are still open."),
];

function cliIn(box) {
  return (args, more = {}) => {
    const env = { ...box.env, TMPDIR: process.env.TMPDIR, ...more };
    const command = [join(projectRoot, "bin/pi-stow.js"), ...args, "--json"];
    const { stdout, status } = spawnSync(oldestNode(), command, { cwd: box.cwd, env, encoding: "utf8" });
    return status === 0 ? JSON.parse(stdout) : undefined;
  };
}

function withOtherAgents(box) {
  const folder = box.cwd.replace(/[^a-zA-Z0-9]/g, "-");
  writeIn(box.env.HOME, `.claude/projects/${folder}/one.jsonl`, claudeCodeText("Glaze the kiln", box.cwd));
  writeIn(box.env.HOME, ".codex/sessions/2026/02/01/one.jsonl", codexText("Fire the kiln", box.cwd));
  writeIn(box.env.HOME, ".codex/sessions/2026/02/01/two.jsonl", codexText("Another kiln", "/elsewhere"));
  return box;
}

test("listSessions says what each session was about, the latest first", async () => {
  const box = sandbox();
  box.write("a.jsonl", sessionText(WORK, { id: "work" }));
  box.write("b.jsonl", sessionText([user("--token=hunter22")], { id: "short" }));
  box.write("c.jsonl", sessionText([], { id: "empty" }));
  const paths = [box.cwd];
  expect((await listSessions({ paths })).sessions).toMatchObject([
    {
      ...{ id: "work", agent: "pi", prompts: 3, firstPrompt: "Add a tariff table.", editedFiles: ["src/tariff.py"] },
      ...{ lastAnswer: "Seven. Refunds are still open.", lastAnswerId: idOf(9) },
    },
    { id: "short", firstPrompt: "--token=[REDACTED]", lastAnswer: "" },
  ]);
  expect(await listSessions({ paths, limit: 1 })).toMatchObject({ sessions: [{ id: "work" }], hasMore: true });
  expect((await listSessions({ paths, since: "2026-01-05" })).sessions).toHaveLength(1);
});

test("file finds the turns that read or changed a path, and keeps a query to them", async () => {
  const paths = [sandbox().write("a.jsonl", sessionText(WORK))];
  const found = async (options) => (await searchHistory({ paths, ...options })).hits;
  for (const file of ["tariff.py", "./src/tariff.py", "/project/src/tariff.py", "src"]) {
    expect(await found({ file })).toMatchObject([
      { entryId: idOf(6), snippet: "read src/tariff.py, asked: Why is the rate 3?" },
      { entryId: idOf(1), snippet: "changed src/tariff.py, asked: Add a tariff table." },
    ]);
  }
  expect([await found({ file: "ariff.py" }), await found({ file: "missing.py" })]).toEqual([[], []]);
  expect(await found({ file: "tariff.py", query: "rate", role: "user" })).toMatchObject([{ entryId: idOf(5) }]);
});

test("the model lists earlier sessions, and learns what the defaults leave out", async () => {
  const box = withOtherAgents(sandbox());
  writeIn(box.sessionDir, "earlier.jsonl", sessionText(WORK, { id: "work", cwd: box.cwd }));
  const steps = [[{}, { file: "tariff.py" }, { query: "tariff" }, { since: "1h" }].map(search)];
  const { results } = await box.run({ prompts: ["What about the tariff?"], steps });
  expect(results[0]).toBe(
    `2026-01-10 00:00 session work\n  ${idOf(0)} first of 3 prompts: Add a tariff table.\n` +
      `  ${idOf(8)} latest prompt: What is the tax rate?\n` +
      `  ${idOf(9)} last answer: Seven. Refunds are still open.\n  edited: src/tariff.py\n` +
      "[history_get with a session's id gives its prompts, notes, open work, files and commits]",
  );
  expect(results[1]).toContain("changed src/tariff.py");
  expect(results[2]).toMatch(/^No matches\.\n\[left out: 3 in other sessions \(scope: project\)\]\n\[not searched/);
  expect(results[3]).toMatch(/^No other sessions\./);
});

describe("other agents", () => {
  test.each([
    ["claude-code", claudeCodeText],
    ["codex", codexText],
  ])("a session of %s is searched, fetched from, listed and reported on", async (agent, write) => {
    const clean = write("Glaze the kiln", "/project");
    for (const content of [clean, `\ufeff${clean.replaceAll("\n", "\r\n\r\n")}{"type":"new"}`]) {
      const paths = [sandbox().write("s.jsonl", content)];
      const { hits } = await searchHistory({ paths, query: "glazing" });
      expect(hits).toMatchObject([{ agent, role: "user" }]);
      const { reply } = await getHistory({ paths, entryId: hits[0].entryId, after: 1 });
      expect(reply).toMatch(/Glaze the kiln\n\n.*\nEditing\.$/);
      expect((await listSessions({ paths })).sessions).toMatchObject([
        { agent, firstPrompt: "Glaze the kiln", lastAnswer: "Done.", editedFiles: ["notes.md"] },
      ]);
      expect((await analyzeSession(paths[0])).total.turns).toBe(2);
    }
  });

  test("the model reaches them only when that is switched on", async () => {
    const box = withOtherAgents(sandbox());
    const steps = [search({ query: "kiln", scope: "project" })];
    expect((await box.run({ steps })).results).toEqual([
      "No matches.\n[not searched: this project's sessions of Claude Code and Codex. The user can allow that with /stow set history.otherAgents true]",
    ]);
    box.configure({ history: { otherAgents: true } });
    const fetchFirst = ([found]) => ({ tool: "history_get", args: { entryId: found.split(" ")[0] } });
    const { results } = await box.run({ steps: [...steps, fetchFirst] });
    expect(results[0].match(/, .* session .*/g).sort()).toEqual([
      ", Claude Code session claude-one",
      ", Codex session codex-one",
    ]);
    expect(results[1]).toMatch(/\]\n\w+ the kiln$/);
  });

  test("--agent finds this project's in their usual folders", () => {
    const cli = cliIn(withOtherAgents(sandbox()));
    const prompts = (...args) => cli(["sessions", ...args])?.sessions.map((session) => session.firstPrompt);
    expect(prompts()).toBeUndefined();
    expect(prompts("--agent", "all")).toEqual(["Fire the kiln", "Glaze the kiln"]);
    expect(prompts("--agent", "codex", "-a")).toHaveLength(2);
    const [hit] = cli(["search", "kiln", "--agent", "claude-code"]).hits;
    expect(cli(["get", hit.entryId, "--agent", "claude-code"]).text).toBe("Glaze the kiln");
    expect(cli(["report", "--agent", "codex"]).sessions).toHaveLength(1);
  });
});

test.each([
  ["linked", true],
  ["renamed", true],
  ["shared with another project", false],
  ["named like another project's", false],
])("every command agrees on a session folder that is %s", (how, isOurs) => {
  const box = sandbox();
  const own = projectSessionDir(box.agentDir, box.cwd);
  const save = (folder, cwd) => writeIn(folder, "s.jsonl", sessionText([user("kiln"), assistant("ok")], { cwd }));
  const env = how.startsWith("shared") ? { PI_CODING_AGENT_SESSION_DIR: box.sessionDir } : {};
  if (how === "linked") {
    save(box.sessionDir, box.cwd);
    mkdirSync(join(box.agentDir, "sessions"));
    symlinkSync(box.sessionDir, own, "junction");
    symlinkSync(box.sessionDir, join(box.sessionDir, "loop"), "junction");
  } else if (how.startsWith("named")) save(own, box.cwd.replace(/.project$/, "-project"));
  else save(how === "renamed" ? own : box.sessionDir, "/old/place");
  const cli = cliIn(box);
  const found = [["search", "kiln"], ["sessions"], ["report"]].map((args) => cli(args, env) !== undefined);
  expect(found).toEqual([isOurs, isOurs, isOurs]);
  expect(cli(["get", idOf(0)], env).text).toBe("kiln");
});

test.each([
  ["PI_CODING_AGENT_SESSION_DIR", "pi", "", (cwd) => sessionText([user("kiln")], { cwd })],
  ["CLAUDE_CONFIG_DIR", "claude-code", "projects/any", (cwd) => claudeCodeText("kiln", cwd)],
  ["CODEX_HOME", "codex", "archived_sessions", (cwd) => codexText("kiln", cwd)],
])("%s moves an agent's sessions, and may start with ~", (variable, agent, folder, write) => {
  const box = sandbox();
  writeIn(join(box.env.HOME, "moved", folder), "s.jsonl", write(box.cwd));
  const listed = (value) => cliIn(box)(["sessions", "--agent", agent], { [variable]: value })?.sessions;
  expect(listed("~/moved")).toMatchObject([{ agent, firstPrompt: "kiln" }]);
  expect(listed("")).toBeUndefined();
});

test("a project's sessionDir wins over the user's, and a damaged settings file is passed over", () => {
  const box = sandbox();
  for (const name of ["users", "projects"]) box.write(`${name}/s.jsonl`, sessionText([user(name)], { cwd: box.cwd }));
  const prompts = () => cliIn(box)(["sessions"]).sessions.map((session) => session.firstPrompt);
  writeIn(box.agentDir, "settings.json", JSON.stringify({ sessionDir: join(box.cwd, "users") }));
  box.write(".pi/settings.json", "{ oops");
  expect(prompts()).toEqual(["users"]);
  box.write(".pi/settings.json", JSON.stringify({ sessionDir: "projects" }));
  expect(prompts()).toEqual(["projects"]);
});
