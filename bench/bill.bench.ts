// The whole bill for long and for everyday sessions on stand-ins for four models, beside plain pi and beside the report's estimate.
import { existsSync } from "node:fs";
import { basename } from "node:path";
import { analyzeSession } from "../lib/index.cjs";
import { ENDPOINTS, type Endpoint } from "../scripts/scripted-pi/claude.ts";
import { writeIn } from "../scripts/scripted-pi/sandbox.ts";
import { pathIn, sessionsIn } from "./data.ts";
import { type Benchmark, type Options, printTable, sum } from "./measure.ts";
import { type Outcome, play } from "./replay/agent.ts";
import { textToFirstCompaction } from "./replay/recording.ts";
import { replayOf } from "./replay/script.ts";
import { inSandbox } from "./scoring.ts";

interface Measured {
  session: string;
  plain: Outcome;
  stowed: Outcome;
  report: { plainDollars: number; stowedDollars: number; checkpoints: number; detours: number };
}

async function measure(path: string, endpoint: Endpoint): Promise<Measured> {
  const replay = replayOf(path);
  const plain = await inSandbox((sandbox) => play(sandbox, replay, endpoint));
  const stowed = await inSandbox((sandbox) => play(sandbox, replay, endpoint, plain));
  const model = ENDPOINTS[endpoint];
  const { total } = await inSandbox(({ root }) => {
    const paths = [writeIn(root, "recording.jsonl", textToFirstCompaction(path))];
    return analyzeSession({ paths, model: model.id, models: [model] });
  });
  return { session: basename(path, ".jsonl"), plain, stowed, report: total };
}

function rowOf(session: string, runs: Measured[]): Record<string, string | number> {
  const total = (count: (run: Measured) => number): number => sum(runs.map(count));
  const peak = (side: "plain" | "stowed"): number => Math.max(...runs.map((run) => run[side].peakTokens));
  const turns = total(({ plain }) => plain.seen.length);
  const plainDollars = total(({ plain }) => plain.dollars);
  const reported = total(({ report }) => report.plainDollars);
  const isRefused = total(({ plain, stowed }) => plain.refusals + stowed.refusals) > 0;
  return {
    session,
    turns,
    "plain pi, $": plainDollars.toFixed(2),
    "x plain pi": isRefused ? "refused" : (total(({ stowed }) => stowed.dollars) / plainDollars).toFixed(3),
    "the report": `${reported.toFixed(2)} x ${(total(({ report }) => report.stowedDollars) / reported).toFixed(3)}`,
    "peak tokens": `${peak("plain")} to ${peak("stowed")}`,
    "checkpoints, the report's": `${total(({ stowed }) => stowed.checkpoints)}, ${total(({ report }) => report.checkpoints)}`,
    "further requests, the report's": `${total(({ stowed }) => stowed.detours + stowed.noteRequests)}, ${total(({ report }) => report.detours)}`,
    detours: (total(({ stowed }) => stowed.detours) / turns).toFixed(3),
    notes: total(({ stowed }) => stowed.notes),
    breaks: total(({ stowed }) => stowed.breaks),
    "prompts lost": total(({ stowed }) => stowed.promptsLost),
  };
}

async function measureSet(options: Options, set: string): Promise<void> {
  const paths = sessionsIn(options, set);
  if (!paths.length) return;
  const endpoints = Object.keys(ENDPOINTS) as Endpoint[];
  const chosen = endpoints.filter((endpoint) => endpoint === (options.model ?? endpoint));
  if (!chosen.length) throw new Error(`--model takes one of ${endpoints.join(", ")}.`);
  for (const endpoint of chosen) {
    const runs: Measured[] = [];
    for (const path of paths) runs.push(await measure(path, endpoint));
    const worst = Math.max(...runs.map(({ plain, stowed }) => stowed.dollars / plain.dollars));
    console.log(
      `${set}, ${endpoint} (${ENDPOINTS[endpoint].id}): the worst session costs ${worst.toFixed(2)} of plain pi.\n`,
    );
    printTable([...runs.map((run) => rowOf(run.session, [run])), rowOf("all", runs)]);
    console.log();
  }
}

const benchmark: Benchmark = async (options) => {
  const sets = ["long-sessions", "everyday"].filter((set) => existsSync(pathIn(options, set)));
  for (const set of sets) await measureSet(options, set);
};

export default benchmark;
