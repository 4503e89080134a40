import { expect, test } from "vitest";
import { writeIn } from "../scripts/scripted-pi/sandbox.ts";
import { bash, handleIn, sandbox } from "./support/pi.ts";
import { assistant, idOf, sessionText, user } from "./support/sessions.ts";
import { hasTmux, startTerminal } from "./support/terminal.ts";

const search = (query, more = {}) => ({ tool: "history_search", args: { query, ...more } });
const get = (entryId, more = {}) => ({ tool: "history_get", args: { entryId, ...more } });
const idsIn = (reply) => reply.match(/^\w{8}(?= )/gm) ?? [];
const INSTRUCTION = "Name the flag --quill-depth, and keep its default at 17.";

test.each([
  ["a session file", []],
  ["--no-session", ["--no-session"]],
])("with %s, an instruction is found and fetched, and earlier searches are no hits", async (_name, args) => {
  const { results } = await sandbox().run({
    args,
    prompts: [INSTRUCTION, "What was the quill depth?"],
    steps: [
      { text: "Noted." },
      [search("quill depth"), search("quill depth", { scope: "project" })],
      ([found]) => get(idsIn(found)[0].slice(0, 6)),
      search("quill depth", { includeToolResults: true }),
      search("unheard-of"),
    ],
  });
  expect(idsIn(results[0])).toHaveLength(1);
  expect(idsIn(results[1])).toEqual(idsIn(results[0]));
  expect(results[2]).toContain(`]\n${INSTRUCTION}`);
  expect(results[3]).toBe(results[0]);
  expect(results[4]).toBe("No matches.");
});

test("text that compaction cut is found, and fetched by handle or by entry id", async () => {
  const { results } = await sandbox().run({
    steps: [
      bash("seq -f 'row %g' 9000"),
      [search("4321", { includeToolResults: true }), search("4321")],
      ([, found]) => [get(handleIn(found), { textSearch: "4321" }), get(idsIn(found)[0], { textSearch: "row 4322" })],
    ],
  });
  expect(results[0]).not.toContain("row 4321");
  expect(results[1]).toContain("row 4321");
  expect(results[2]).toContain("left out: 1 in tool results (includeToolResults: true)");
  expect(results[3]).toContain("row 4320\nrow 4321\nrow 4322");
  expect(results[4]).toContain("row 4321");
});

test("a version 1 session is searchable after pi migrates it", async () => {
  const box = sandbox();
  const session = box.write(
    "old.jsonl",
    sessionText([user(INSTRUCTION), assistant("Noted.")], { version: 1, cwd: box.cwd }),
  );
  const { results } = await box.run({
    session,
    steps: [search("flag default"), ([found]) => get(idsIn(found)[0], { after: 1 })],
  });
  expect(results[1]).toMatch(/--quill-depth[\s\S]*Noted\./);
});

test("scopes widen from the branch to the file to the project, and any hit can be fetched", async () => {
  const box = sandbox();
  const shared = [user("ledger root"), assistant("ok")];
  const write = (id, items, cwd = box.cwd) => writeIn(box.sessionDir, `${id}.jsonl`, sessionText(items, { id, cwd }));
  const session = write("current", [
    ...shared,
    user("ledger abandoned"),
    { ...user("ledger kept"), parentId: idOf(1) },
  ]);
  write("fork", [...shared, { ...user("ledger in the fork"), id: "f0000001" }]);
  write("elsewhere", [{ ...user("ledger of another project"), id: "f0000002" }], "/elsewhere");
  const { results } = await box.run({
    session,
    steps: [
      [...["branch", "all", "project"].map((scope) => search("ledger", { scope })), get(idOf(2)), get("f0000001")],
    ],
  });
  expect(results.slice(0, 3).map((reply) => idsIn(reply).sort())).toEqual([
    [idOf(0), idOf(3)],
    [idOf(0), idOf(2), idOf(3)],
    [idOf(0), idOf(2), idOf(3), "f0000001"],
  ]);
  expect(results[0]).toContain("[left out: 1 on other branches (scope: all), 1 in other sessions (scope: project)]");
  expect(results[2]).toMatch(/f0000001 .*session fork/);
  expect(results[3]).toContain("ledger abandoned");
  expect(results[4]).toContain("ledger in the fork");
});

test("a snippet shows no other entry's id, but keeps a commit hash", async () => {
  const box = sandbox();
  const items = [
    { ...user("hello"), id: "0a1b2c3d" },
    user("ledger: see entry 0a1b2c3d and commit 9f8e7d6c"),
    assistant("ok"),
  ];
  const session = box.write("ids.jsonl", sessionText(items, { cwd: box.cwd }));
  const { results } = await box.run({ session, steps: [search("ledger")] });
  expect(results[0]).toContain("see entry <entry id> and commit 9f8e7d6c");
});

test("the output of a !! command never reaches the model", async () => {
  const pi = await sandbox().rpc({
    steps: [
      { text: "hi" },
      [search("herongate", { role: "bashExecution" }), search("visible", { includeBashOutput: true })],
    ],
  });
  await pi.prompt("hello");
  await pi.send({ type: "bash", command: "echo herongate private", excludeFromContext: true });
  await pi.send({ type: "bash", command: "echo visible" });
  await pi.prompt("search");
  expect(pi.model.results).toEqual([expect.stringMatching(/^No matches/), expect.stringContaining("echo visible")]);
  expect(JSON.stringify(pi.model.requests)).not.toContain("herongate private");
});

test("/stow search lists hits, previews the chosen one and puts it into the editor", async () => {
  const box = sandbox();
  writeIn(box.sessionDir, "earlier.jsonl", sessionText([user(`\x1b[2J${INSTRUCTION}`)], { cwd: box.cwd }));
  const pi = await box.rpc({});
  const handled = pi.send({ type: "prompt", message: "/stow search quill depth" });
  const list = await pi.waitFor((event) => event.method === "select", 0);
  const choose = ({ id, options }) =>
    pi.child.stdin.write(`${JSON.stringify({ type: "extension_ui_response", id, value: options[0] })}\n`);
  expect(list.options).toEqual([expect.stringMatching(/^ 1 2026-01-01 you +Name the flag/)]);
  choose(list);
  const preview = await pi.waitFor((event) => event.method === "select" && event.id !== list.id, 0);
  expect(preview.title).toContain("user 2026-01-01 00:00, pi sion-one");
  expect(preview.title).toContain(`\n${INSTRUCTION}`);
  choose(preview);
  expect(await pi.waitFor((event) => event.method === "set_editor_text", 0)).toMatchObject({ text: INSTRUCTION });
  await handled;
});

test.skipIf(!hasTmux)("at 80 columns, /stow search gives most of each row to the match", async () => {
  const box = sandbox();
  const said = [
    user(INSTRUCTION),
    assistant(
      `The depth of the queue is another matter altogether. The quill depth stays.${"\nAnd so on.".repeat(40)}`,
    ),
    assistant(`It is set in ${"deeply/nested/".repeat(6)}quill/depth.toml and nowhere else.`),
  ];
  writeIn(box.sessionDir, "earlier.jsonl", sessionText(said, { cwd: box.cwd }));
  const terminal = await startTerminal(box, {});
  terminal.resize(80, 24);
  await terminal.submit("/stow search quill depth");
  await terminal.shows(/3 of 3 matches.*cancel/s);
  const rows = terminal.screen().match(/^.* 2026-01-0\d .*/gm);
  expect(rows).toEqual(Array(3).fill(expect.stringMatching(/quill.depth/)));
  expect(rows).toContainEqual(expect.stringContaining(INSTRUCTION.slice(0, 50)));

  terminal.press(...Array(rows.findIndex((row) => row.includes("depth stays"))).fill("Down"), "Enter");
  await terminal.shows(/pi sion-one.*And so on.*Back to the list.*cancel/s);
});
