// npm start: one session of the real pi, with pi-stow, against a scripted model on loopback. It needs no key.
import { rmSync } from "node:fs";
import { getHistory } from "../../lib/index.cjs";
import { stowPaths } from "../../lib/paths.cjs";
import { claude } from "../scripted-pi/claude.ts";
import { contentText, type Message } from "../scripted-pi/model.ts";
import { type RpcPi, startRpcPi } from "../scripted-pi/run.ts";
import { createSandbox, writeIn } from "../scripted-pi/sandbox.ts";
import { abridged, heading, panel, sideBySide, wrapped } from "./display.ts";
import { COMMANDS, FILES, INSTRUCTION, RUN_TESTS } from "./project.ts";
import { FIX, INVESTIGATION, lookUp, NOTE, PIN, SEARCH } from "./script.ts";

const model = claude("direct");

/** What pi shows the user while `act` runs. */
async function noticesOf(pi: RpcPi, act: () => Promise<unknown>): Promise<string> {
  const from = pi.events.length;
  await act();
  const notices = pi.events.slice(from).filter((event) => event.method === "notify");
  return notices.map((event) => event.message).join("\n");
}

/** The tool results so far, as the model received them. */
const resultsOf = (pi: RpcPi): string[] =>
  pi.events
    .flatMap((event) => (event.type === "message_end" ? [event.message as Message] : []))
    .filter(({ role }) => role === "toolResult")
    .map(({ content }) => contentText(content));

const slash = (pi: RpcPi, message: string): Promise<string> =>
  noticesOf(pi, () => pi.send({ type: "prompt", message }));

async function showCheckpoint(pi: RpcPi): Promise<void> {
  heading(`The agent has worked for ${INVESTIGATION.length} turns. The user pins a rule, and looks at the context`);
  for (const command of [`/stow pin ${PIN}`, "/stow context"]) panel(command, await slash(pi, command));

  heading('The user says "Fix it." The agent is asked for a note, and a checkpoint takes the place of the old work');
  const shown = await noticesOf(pi, () => pi.prompt("Fix it."));
  const request = /\[Checkpoint next.*?need\.\]/.exec(model.prompts.map(({ text }) => text).join())?.[0];
  if (!request) throw new Error("No note was asked for.");
  panel("At the end of a tool's result, the agent reads", wrapped(request.replaceAll("\\n", "\n")));
  panel("It calls history_note", wrapped(`learnt: ${NOTE.learnt}\nnow: ${NOTE.now}`));
  panel("pi shows", shown);
  const checkpoint = await slash(pi, "/stow context 1");
  if (![INSTRUCTION, PIN, NOTE.now].every((needed) => checkpoint.includes(needed))) {
    throw new Error(`There was no checkpoint with the user's rules: ${checkpoint}`);
  }
  panel("The checkpoint, quoted from the session without a model call", abridged(checkpoint));

  const tested = resultsOf(pi).at(-1) ?? "";
  if (!/\bfail 0\b/.test(tested)) throw new Error(`The fix failed: ${tested}`);
  heading("The agent goes on from it: it edits money.mjs with no second read, and runs the tests");
  panel(`$ ${RUN_TESTS}`, tested);
}

async function showRecall(pi: RpcPi): Promise<void> {
  // The script is extended now, since its second step takes an id from the result of the first.
  pi.model.remaining.push(...lookUp(() => resultsOf(pi).at(-1) ?? ""));
  await pi.prompt("What was the rate in row 700 of 2014?");
  heading("What has left the context can be searched and fetched back");
  panel(`history_search ${JSON.stringify(SEARCH)}`, resultsOf(pi).at(-2) ?? "");
  panel("history_get, for that line", resultsOf(pi).at(-1) ?? "");
}

async function showCompaction(pi: RpcPi, storeDir: string): Promise<void> {
  for (const [index, command] of COMMANDS.entries()) {
    const received = resultsOf(pi)[index] ?? "";
    const entryId = /history_get (\w+)/.exec(received)?.[1];
    const original = entryId ? (await getHistory({ entryId, store: { dir: storeDir }, maxChars: 1e7 })).text : received;
    heading(`Earlier, the agent ran: ${command}`);
    sideBySide(["Original", original], [entryId ? "The model received" : "The model received it unchanged", received]);
  }
}

const sandbox = createSandbox();
try {
  for (const [name, content] of Object.entries(FILES)) writeIn(sandbox.cwd, name, content);
  console.log("pi-stow in the real pi. The model is scripted and billed as Claude; all else is real.");
  const pi = await startRpcPi(sandbox, { server: model, steps: [...INVESTIGATION, ...FIX] });
  try {
    await pi.prompt(`${INSTRUCTION} Find out why a test fails.`);
    await showCheckpoint(pi);
    await showRecall(pi);
    await showCompaction(pi, stowPaths(sandbox.agentDir).store);
    heading("The bill so far. A checkpoint costs once, and saves on every request after it");
    panel("/stow stats", await slash(pi, "/stow stats"));
  } finally {
    await pi.close();
  }
} finally {
  rmSync(sandbox.root, { recursive: true, force: true });
}
