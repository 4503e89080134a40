import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { handOver, listSessions } from "../lib/index.cjs";
import { writeIn } from "../scripts/scripted-pi/sandbox.ts";
import { projectRoot, sandbox } from "./support/pi.ts";
import { assistant, claudeCodeText, codexText, idOf, sessionText, toolResult, user } from "./support/sessions.ts";

const KEY = `ghp_${"Zq7".repeat(12)}`;
const get = (entryId, more = {}) => ({ tool: "history_get", args: { entryId, ...more } });
const call = (name, args) => assistant([{ type: "toolCall", id: "c", name, arguments: args }]);

const yesterday = (cwd) =>
  sessionText(
    [
      user(`Add a readingTime field. The key is ${KEY}`),
      call("write", { path: "reading.js", content: "export const minutes = 3;\n" }),
      toolResult("write", "Written."),
      call("bash", { command: "git commit -m 'Add reading time' reading.test.js" }),
      toolResult("bash", "[main 1a2b3c4] Add reading time"),
      user("Try a cache."),
      call("write", { path: "abandoned.js", content: "" }),
      toolResult("write", "Written."),
      { ...user("In reading.js, call it readingSeconds."), parentId: idOf(4) },
      assistant(`\x1b[31mRenamed.\x1b[0m ${"It looks right on this page. ".repeat(30)}Still to do: the README.`),
    ],
    { id: "0199aaaa-yesterday", cwd },
  );

test("a hand-over is a redacted record of the active branch, checked against the disk", async () => {
  const box = sandbox();
  const path = box.write("s.jsonl", yesterday(box.cwd));
  box.write("reading.js", "export const minutes = 3;\n");
  const { text, ...facts } = await handOver({ path });
  expect(facts).toMatchObject({ agent: "pi", sessionId: "0199aaaa-yesterday", path });
  expect(text).toMatch(/^Hand-over from pi session 0199aaaa-yesterday.* \d+ days ago.*not to be carried out again/s);
  for (const fact of ["readingTime", "readingSeconds", "the README", "1a2b3c4", "minutes = 3"])
    expect(text).toContain(fact);
  for (const absent of ["Zq7", "\x1b", "Try a cache", "abandoned.js"]) expect(text).not.toContain(absent);

  box.write("reading.js", "export const seconds = 180;\n");
  expect((await handOver({ path })).text).not.toContain("minutes = 3");
  await expect(handOver({ path: box.cwd })).rejects.toThrow("is a folder");
  await expect(handOver({ path: box.write("empty.jsonl", sessionText([])) })).rejects.toThrow("no messages");
});

test("the listing follows the active branch, and gives the latest prompt and the end of the answer", async () => {
  const box = sandbox();
  const { sessions } = await listSessions({ paths: [box.write("s.jsonl", yesterday(box.cwd))] });
  expect(sessions).toMatchObject([
    { prompts: 2, lastPrompt: "In reading.js, call it readingSeconds.", editedFiles: ["reading.js"] },
  ]);
  expect(sessions[0].lastAnswer).toMatch(/^….*Still to do: the README\.$/);
});

test("pi-stow show finds any agent's session by its id", () => {
  const box = sandbox();
  writeIn(box.env.HOME, ".codex/sessions/2026/02/01/rollout.jsonl", codexText("Tidy the notes.", box.cwd));
  const show = (id) =>
    spawnSync(process.execPath, [join(projectRoot, "bin/pi-stow.js"), "show", id], { env: box.env, encoding: "utf8" });
  expect(show("codex-one").stdout).toMatch(/^Hand-over from Codex session codex-one.*Tidy the notes.*notes\.md/s);
  expect(show("no-such-id")).toMatchObject({ status: 2, stderr: expect.stringContaining("No session has the id") });
});

test("the model gets a hand-over by a session's id, and is told of parameters that had no effect", async () => {
  const box = sandbox();
  writeIn(box.sessionDir, "earlier.jsonl", yesterday(box.cwd));
  const id = "0199aaaa-yesterday";
  const listing = { tool: "history_search", args: { role: "user", includeToolResults: false } };
  const calls = [listing, get(id), get("0199aaaa", { matching: "readingSeconds", before: 2 }), get(idOf(2))];
  const { results } = await box.run({ steps: [calls] });
  expect(results[0]).toMatch(/latest prompt: In reading.*history_get with a session's id.*without a query: role\]$/s);
  expect(results[1]).toMatch(/^Hand-over from pi.*the README/s);
  expect(results[2]).toMatch(/^\d+:In reading\.js, call it readingSeconds\.\n.*before and after were not used/s);
  expect(results[3]).toMatch(/\]\nWritten\.\n→ write .*minutes = 3/s);
});

test("/stow continue starts from another agent's session without a request, and only that session can be read", async () => {
  const box = sandbox();
  const folder = `.claude/projects/${box.cwd.replace(/[^a-zA-Z0-9]/g, "-")}`;
  writeIn(box.env.HOME, `${folder}/claude-one.jsonl`, claudeCodeText("Tidy the notes.", box.cwd));
  writeIn(box.env.HOME, ".codex/sessions/rollout.jsonl", codexText("A private matter.", box.cwd));
  const fetches = [get("c0000002"), get("codex-one")];
  const pi = await box.rpc({ steps: [fetches, { text: "ok" }, fetches, { text: "ok" }] });
  const pick = async (from, pattern) => {
    const request = await pi.waitFor(
      (event) => event.method === "select" && event.options.some((it) => pattern.test(it)),
      from,
    );
    const value = request.options.find((option) => pattern.test(option));
    pi.child.stdin.write(`${JSON.stringify({ type: "extension_ui_response", id: request.id, value })}\n`);
    return request.title;
  };
  const continueFrom = async (pattern) => {
    const from = pi.events.length;
    const done = pi.send({ type: "prompt", message: "/stow continue" });
    await pick(from, pattern);
    const preview = await pick(from, /^Start/);
    await pi.waitFor((event) => event.method === "notify" && /hand-over/.test(event.message), from);
    await done;
    return preview;
  };

  expect(await continueFrom(/Claude Code: Tidy/)).toMatch(/Last answer: Done\.\nEdited: notes\.md/);
  expect(pi.model.requests).toHaveLength(0);
  await pi.prompt("Carry on.");
  expect(JSON.stringify(pi.model.requests[0].messages)).toMatch(/Hand-over from Claude Code.*Tidy the notes.*Carry on/);
  // A session that is continued in its turn passes on what it could read.
  await pi.send({ type: "new_session" });
  await continueFrom(/pi: Carry on/);
  await pi.prompt("And on.");
  for (const [chosen, other] of [pi.model.results.slice(0, 2), pi.model.results.slice(-2)]) {
    expect(chosen).toContain("old_string: a");
    expect(other).toContain("No entry, handle or session matches");
  }
});
