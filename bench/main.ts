// npm run bench [-- name ...] [--data FOLDER]. docs/benchmarks.md has the method and the figures.
import { readdirSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import type { Benchmark } from "./measure.ts";

const { values, positionals } = parseArgs({ options: { data: { type: "string" } }, allowPositionals: true });
const files = readdirSync(new URL(".", import.meta.url)).filter((name) => name.endsWith(".bench.ts"));
const known = files.map((name) => name.replace(".bench.ts", ""));
const unknown = positionals.filter((name) => !known.includes(name));
if (unknown.length) {
  console.error(`No benchmark is named ${unknown.join(", ")}. There are: ${known.join(", ")}.`);
  process.exit(2);
}

console.log(`${cpus()[0]?.model}, ${availableParallelism()} threads, Node ${process.version}`);
for (const name of positionals.length ? positionals : known) {
  console.log(`\n## ${name}\n`);
  const benchmark = (await import(`./${name}.bench.ts`)) as { default: Benchmark };
  await benchmark.default({ data: values.data && resolve(values.data) });
}
