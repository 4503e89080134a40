// npm run bench [-- name ...] [--data FOLDER] [--only TEXT] [--model NAME].
// docs/benchmarks.md has the method and the figures.
import { existsSync, readdirSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import type { Benchmark } from "./measure.ts";

/** What each of these reads in the data folder. Without it, the benchmark is skipped. */
const NEEDS: Record<string, string> = {
  bill: "long-sessions",
  "ci-logs": "ci-logs/labels.json",
  "bash-output": "long-sessions",
  recall: "sessions/questions.json",
  conversations: "conversations/labels.json",
  pages: "pages/questions.json",
  extraction: "extraction/labels.json",
};
/** Without theirs, these bring their own input. */
const PREFERS: Record<string, string> = {
  extract: "pages",
  outputs: "outputs",
  "hand-over": "sessions",
  report: "long-sessions",
  scan: "sessions",
};

function fail(message: string): never {
  console.error(message);
  process.exit(2);
}

const options = { data: { type: "string" }, only: { type: "string", default: "" }, model: { type: "string" } } as const;
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const files = readdirSync(new URL(".", import.meta.url)).filter((name) => name.endsWith(".bench.ts"));
const known = [...new Set([...Object.keys(NEEDS), ...files.map((name) => name.replace(".bench.ts", ""))])];
const unknown = positionals.filter((name) => !known.includes(name));
if (unknown.length) fail(`No benchmark is named ${unknown.join(", ")}. There are: ${known.join(", ")}.`);
const data = values.data && resolve(values.data);
if (data && !existsSync(data)) fail(`There is no folder ${data}.`);

console.log(`${cpus()[0]?.model}, ${availableParallelism()} threads, Node ${process.version}`);
for (const name of positionals.length ? positionals : known) {
  console.log(`\n## ${name}\n`);
  const set = NEEDS[name] ?? PREFERS[name] ?? "";
  const hasSet = data && existsSync(join(data, set));
  if (name in NEEDS && !hasSet) {
    console.log(`Skipped: it needs ${set} in the folder given with --data.`);
    continue;
  }
  if (data && !hasSet) console.log(`The data folder has no ${set}, so this uses its own input.\n`);
  const benchmark = (await import(`./${name}.bench.ts`)) as { default: Benchmark };
  await benchmark.default({ data: hasSet ? data : undefined, only: values.only, model: values.model });
}
