// What compaction takes off the bash results of real sessions, beside the results as the agents received them.
import { basename } from "node:path";
import { compact } from "../lib/index.cjs";
import { sessionsIn } from "./data.ts";
import { type Benchmark, printTable, sum } from "./measure.ts";
import { replayOf } from "./replay/script.ts";
import { tokensIn } from "./scoring.ts";

interface Result {
  before: number;
  after: number;
}

async function resultsOf(path: string): Promise<Result[]> {
  const { replies, results } = replayOf(path, "whole");
  const measured: Result[] = [];
  for (const { id, args } of replies.flatMap(({ calls }) => calls).filter(({ tool }) => tool === "bash")) {
    const { text = "", isError } = results[id] ?? {};
    const shown = await compact({ text, command: String(args.command), exitCode: isError ? 1 : 0, store: false });
    measured.push({ before: tokensIn(text), after: tokensIn(shown.text) });
  }
  return measured;
}

function rowOf(session: string, results: Result[]): Record<string, string | number> {
  const before = sum(results.map((result) => result.before));
  const after = sum(results.map((result) => result.after));
  return {
    session,
    results: results.length,
    shortened: results.filter((result) => result.after < result.before).length,
    "recorded, tokens": before,
    "pi-stow, tokens": after,
    "share taken off": (before && 1 - after / before).toFixed(2),
  };
}

const benchmark: Benchmark = async (options) => {
  const sessions = new Map<string, Result[]>();
  for (const path of sessionsIn(options, "long-sessions"))
    sessions.set(basename(path, ".jsonl"), await resultsOf(path));
  printTable([
    ...[...sessions].map(([name, results]) => rowOf(name, results)),
    rowOf("all", [...sessions.values()].flat()),
  ]);
};

export default benchmark;
