// The whole bill for long sessions on stand-ins for four models, beside plain pi and beside the report's estimate.
import { basename } from "node:path";
import { analyzeSession } from "../lib/index.cjs";
import { ENDPOINTS, type Endpoint } from "../scripts/scripted-pi/claude.ts";
import { writeIn } from "../scripts/scripted-pi/sandbox.ts";
import { sessionsIn } from "./data.ts";
import { type Benchmark, printTable, sum } from "./measure.ts";
import { type Outcome, play } from "./replay/agent.ts";
import { textToFirstCompaction } from "./replay/recording.ts";
import { replayOf } from "./replay/script.ts";
import { inSandbox } from "./scoring.ts";

interface Measured {
  session: string;
  plain: Outcome;
  stowed: Outcome;
  report: { plainDollars: number; stowedDollars: number };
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
    detours: (total(({ stowed }) => stowed.detours) / turns).toFixed(3),
    notes: total(({ stowed }) => stowed.notes),
    breaks: total(({ stowed }) => stowed.breaks),
    "prompts lost": total(({ stowed }) => stowed.promptsLost),
  };
}

const benchmark: Benchmark = async (options) => {
  const paths = sessionsIn(options, "long-sessions");
  if (!paths.length) return printTable([]);
  const endpoints = Object.keys(ENDPOINTS) as Endpoint[];
  const chosen = endpoints.filter((endpoint) => endpoint === (options.model ?? endpoint));
  if (!chosen.length) throw new Error(`--model takes one of ${endpoints.join(", ")}.`);
  for (const endpoint of chosen) {
    const runs: Measured[] = [];
    for (const path of paths) runs.push(await measure(path, endpoint));
    const worst = Math.max(...runs.map(({ plain, stowed }) => stowed.dollars / plain.dollars));
    console.log(`${endpoint} (${ENDPOINTS[endpoint].id}): the worst session costs ${worst.toFixed(2)} of plain pi.\n`);
    printTable([...runs.map((run) => rowOf(run.session, [run])), rowOf("all", runs)]);
    console.log();
  }
};

export default benchmark;
