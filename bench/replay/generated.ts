// A made-up pi session in which an agent reads, edits and tests modules, for where no recording is at hand.

const START = Date.parse("2026-01-05T09:00:00Z");
/** Before each prompt in turn: none, one that pi's warming covers, a short one, and one that nothing covers. */
const PAUSE_MINUTES = [0, 20, 2, 90];
const MODULES_PER_PROMPT = 6;

const lineOf = (module: number, line: number): string =>
  `export const rate${module}Step${line} = (amount: number) => roundTo(amount * ${module + line / 1000}, ${line % 7});`;

const sourceOf = (module: number): string =>
  Array.from({ length: 200 + ((module * 37) % 160) }, (_, line) => lineOf(module, line)).join("\n");

const testOutput = (module: number): string =>
  [
    ...Array.from({ length: 40 }, (_, test) => `test rates::module_${module}::case_${test} ... ok`),
    "test result: ok. 40 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.02s",
  ].join("\n");

/** The text of its file. Sessions with different `name`s are no copies of each other. */
export function generatedSession(prompts: number, name = "generated"): string {
  const entries: object[] = [{ type: "session", version: 3, id: name, cwd: "/shop" }];
  let time = START;

  function add(message: object): void {
    time += 5_000;
    const parentId = entries.length > 1 ? `${name}-${entries.length - 1}` : null;
    entries.push({ type: "message", id: `${name}-${entries.length}`, parentId, timestamp: new Date(time), message });
  }
  const reply = (block: object): void => add({ role: "assistant", model: "claude-opus-5-5", content: [block] });
  function call(tool: string, args: object, text: string): void {
    const id = `call_${entries.length}`;
    reply({ type: "toolCall", id, name: tool, arguments: args });
    add({ role: "toolResult", toolCallId: id, toolName: tool, content: [{ type: "text", text }] });
  }
  function edit(module: number, line: number): void {
    const edits = [{ oldText: lineOf(module, line), newText: `${lineOf(module, line)} // checked` }];
    call("edit", { path: `src/rates${module}.ts`, edits }, "Edited.");
  }

  for (let prompt = 0; prompt < prompts; prompt++) {
    time += (PAUSE_MINUTES[prompt % PAUSE_MINUTES.length] ?? 0) * 60_000;
    add({ role: "user", content: `Check the rates of group ${prompt}.` });
    const first = prompt * MODULES_PER_PROMPT;
    for (let module = first; module < first + MODULES_PER_PROMPT; module++) {
      call("read", { path: `src/rates${module}.ts` }, sourceOf(module));
      edit(module, 10);
      call("bash", { command: "cargo test" }, testOutput(module));
    }
    // It goes back to work that a checkpoint may have taken out of view.
    edit(first >> 1, 150 + (prompt % 50));
    call("bash", { command: `grep -rl rate${first >> 2}Step99 src` }, `src/rates${first >> 2}.ts`);
    reply({ type: "text", text: `Group ${prompt} is checked.` });
  }
  return entries.map((entry) => `${JSON.stringify(entry)}\n`).join("");
}
