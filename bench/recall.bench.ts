// history_search in resumed real sessions, beside SQLite's FTS5 and a substring search on the same entries.
import { readFileSync } from "node:fs";
import { runPi } from "../scripts/scripted-pi/run.ts";
import { type Sandbox, writeIn } from "../scripts/scripted-pi/sandbox.ts";
import { labelsOf, linesOf, pathIn } from "./data.ts";
import { type Benchmark, median, printTable } from "./measure.ts";
import { fts5 } from "./peers/fts5.ts";
import { blocksOf, type PiEntry } from "./replay/recording.ts";
import { inSandbox, RUN_TIMEOUT_MS, rankRow, tokensIn } from "./scoring.ts";

interface Question {
  session: string;
  query: string;
  includeToolResults: boolean;
  /** The right entries, by their lines in the file, from 1. */
  lines: number[];
}

/** Each reply, and its hits as indices of lines. */
async function ask(
  sandbox: Sandbox,
  path: string,
  questions: Question[],
): Promise<{ reply: string; hits: number[] }[]> {
  // The recorded working directory must exist for pi to resume.
  const [header = "", ...entries] = readFileSync(path, "utf8").split("\n");
  const copy = [JSON.stringify({ ...JSON.parse(header), cwd: sandbox.cwd }), ...entries].join("\n");
  const session = writeIn(sandbox.root, "session.jsonl", copy);
  const calls = questions.map(({ query, includeToolResults }) => ({
    tool: "history_search",
    args: { query, includeToolResults, includeBashOutput: includeToolResults },
  }));
  const { results } = await runPi(sandbox, { session, steps: [calls], timeoutMs: RUN_TIMEOUT_MS });
  // pi gives a version 1 file its ids on resume.
  const ids = linesOf<PiEntry>(session).map(({ id }) => id);
  return results.map((reply) => {
    const hits = [...new Set(reply.match(/\b[0-9a-f]{8}\b/g))].map((id) => ids.indexOf(id));
    return { reply, hits: hits.filter((line) => line > 0) };
  });
}

function searchedText({ message, summary = "" }: Partial<PiEntry>, withResults: boolean): string {
  if (!message || (message.role === "toolResult" && !withResults)) return summary;
  const parts = blocksOf(message.content).map(
    (block) => block.text ?? block.thinking ?? JSON.stringify(block.arguments),
  );
  return [...parts, message.command, withResults ? message.output : ""].join("\n");
}

const benchmark: Benchmark = async (options) => {
  const all = labelsOf<Question>(options, "sessions/questions.json", ({ session }) => session);
  const places = {
    "pi-stow": [] as number[],
    "SQLite FTS5": [] as number[],
    "substring, newest first": [] as number[],
  };
  const sizes: number[] = [];
  for (const session of new Set(all.map((question) => question.session))) {
    const path = pathIn(options, "sessions", session);
    const questions = all.filter((one) => one.session === session);
    const answers = await inSandbox((sandbox) => ask(sandbox, path, questions));
    sizes.push(...answers.map(({ reply }) => tokensIn(reply)));
    for (const withResults of [false, true]) {
      const texts = linesOf<PiEntry>(path).map((entry) => searchedText(entry, withResults));
      const search = fts5(texts);
      for (const [index, { query, lines, includeToolResults }] of questions.entries()) {
        if (includeToolResults !== withResults) continue;
        const placeIn = (hits: number[] = []): number => hits.findIndex((hit) => lines.includes(hit + 1));
        const holding = texts.flatMap((text, line) => (text.toLowerCase().includes(query.toLowerCase()) ? line : []));
        places["pi-stow"].push(placeIn(answers[index]?.hits));
        places["SQLite FTS5"].push(placeIn(search(query)));
        places["substring, newest first"].push(placeIn(holding.reverse()));
      }
    }
  }
  printTable(Object.entries(places).map(([search, found]) => rankRow(search, found)));
  console.log(`\nThe median reply has ${median(sizes)} tokens.`);
};

export default benchmark;
