// The planner's time for a turn, beside pi's own work for that turn. With --data, also the replayed bill.
import { basename, join } from "node:path";
import { type ExtensionContext, SessionManager } from "@earendil-works/pi-coding-agent";
import { plannerFor } from "../extensions/prune/follower.ts";
import type { Runtime } from "../extensions/runtime.ts";
import { loadAddon } from "../lib/addon.cjs";
import { analyzeSession } from "../lib/index.cjs";
import { type Benchmark, median, millisecondsOf, printTable } from "./measure.ts";

type Message = Parameters<SessionManager["appendMessage"]>[0];

const TIMED_TURNS = 100;

function addTurn(session: SessionManager, turn: number): void {
  const path = `src/module${turn % 97}.ts`;
  const [name, args, lines] = [
    ["read", { path }, 200],
    ["bash", { command: `cd /app && grep -n step${turn} ${path} | head -20` }, 20],
    ["edit", { path, edits: [{ oldText: "line 3 ", newText: "line three " }] }, 1],
    ["bash", { command: `npm test -- suite${turn % 13}` }, 40],
  ][turn % 4] as [string, object, number];
  const text = Array.from({ length: lines }, (_, line) => `line ${line} of turn ${turn}: const value = compute();\n`);
  const call = { type: "toolCall", id: `call${turn}`, name, arguments: args };
  session.appendMessage({ role: "assistant", model: "model", content: [call] } as Message);
  const content = [{ type: "text", text: text.join("") }];
  session.appendMessage({ role: "toolResult", toolCallId: call.id, toolName: name, content } as Message);
}

/** With a cache this cheap no batch pays, so every result is weighed on every turn: the planner's worst case. */
async function timeAt(entries: number): Promise<Record<string, string | number>> {
  const session = SessionManager.inMemory("/app");
  const runtime = { addon: loadAddon() } as Runtime;
  const ctx = { sessionManager: session, cwd: "/app" } as unknown as ExtensionContext;
  const model = { inputPrice: 1, cacheReadPrice: 1e-6 };
  const plan = (): unknown => plannerFor(runtime, ctx).plan({ model, moment: "beforeRequest" });
  for (let turn = 0; turn < entries / 2; turn++) addTurn(session, turn);
  const resume = await millisecondsOf(plan);
  const [ours, pis]: [number[], number[]] = [[], []];
  for (let turn = 0; turn < TIMED_TURNS; turn++) {
    addTurn(session, entries / 2 + turn);
    ours.push(await millisecondsOf(plan));
    pis.push(await millisecondsOf(() => session.buildSessionProjection()));
  }
  return {
    entries,
    "planning, median ms a turn": median(ours).toFixed(2),
    "pi's context projection, ms": median(pis).toFixed(2),
    ratio: (median(ours) / median(pis)).toFixed(2),
    "first turn after a resume, ms": resume.toFixed(0),
  };
}

const benchmark: Benchmark = async ({ data }) => {
  printTable([await timeAt(500), await timeAt(5_000)]);
  if (!data) return;
  const paths = [join(data, "sessions")];
  const [ideal, recorded] = [await analyzeSession({ paths, idealCache: true }), await analyzeSession({ paths })];
  const ratio = (figures = ideal.total): string => (figures.stowedCost / figures.plainCost).toFixed(2);
  console.log();
  printTable(
    ideal.sessions.map(({ path, figures }, index) => ({
      session: basename(path),
      turns: figures.turns,
      "cost, ideal cache": ratio(figures),
      batches: figures.batches,
      "turns behind": figures.turnsBehind,
      "edits in view": `${figures.editsInView}/${figures.edits}`,
      "cost, recorded provider and pauses": ratio(recorded.sessions[index]?.figures),
    })),
  );
};

export default benchmark;
