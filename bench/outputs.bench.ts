// Tokens and facts by family of output, and the pipeline's speed. Nothing is stored: these are dry runs.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { stripVTControlCharacters } from "node:util";
import { truncateTail } from "@earendil-works/pi-coding-agent";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { compact } from "../lib/index.cjs";
import { type Benchmark, median, printTable } from "./measure.ts";

interface Case {
  family: string;
  text: string;
  command: string;
  exitCode: number;
  mustKeep: string[];
}

/** Recorded on the 75 bundled cases, which hold 662 facts. rtk ran on the same projects, without pi's footers. */
const RECORDED_PEERS = [
  { peer: "plain pi", tokens: 279_737, facts: 648 },
  { peer: "pi-rtk-optimizer 0.7.1", tokens: 57_139, facts: 210 },
  { peer: "rtk 1.1.0", tokens: 164_417, facts: 542 },
  { peer: "both together", tokens: 71_615, facts: 505 },
];

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const plain = (text: string): string => stripVTControlCharacters(text).replace(/\s+/g, " ").trim();
const dryRun = ({ text, command, exitCode }: Pick<Case, "text"> & Partial<Case>): ReturnType<typeof compact> =>
  compact({ text, command, exitCode, store: false });

function readCases(folder: string, family?: string): Case[] {
  return readdirSync(folder).map((name) => ({
    ...JSON.parse(readFileSync(join(folder, name, "case.json"), "utf8")),
    family: family ?? name.split("-")[0],
    text: readFileSync(join(folder, name, "output.txt"), "utf8"),
  }));
}

async function printSavings(cases: Case[]): Promise<void> {
  const score = (item: Case, seen: string): { tokens: number; facts: number } => ({
    tokens: encode(seen, { allowedSpecial: "all" }).length,
    facts: item.mustKeep.filter((fact) => plain(seen).includes(plain(fact))).length,
  });
  const scored = await Promise.all(
    cases.map(async (item) => ({
      ...item,
      pi: score(item, truncateTail(item.text).content),
      ours: score(item, (await dryRun(item)).text),
    })),
  );
  const families = [...new Set([...cases.map((item) => item.family), "all"])];
  printTable(
    families.map((family) => {
      const members = scored.filter((item) => family === "all" || item.family === family);
      return {
        family,
        cases: members.length,
        facts: sum(members.map((item) => item.mustKeep.length)),
        "pi's tail, tokens": sum(members.map((item) => item.pi.tokens)),
        "pi's tail, facts": sum(members.map((item) => item.pi.facts)),
        "pi-stow, tokens": sum(members.map((item) => item.ours.tokens)),
        "pi-stow, facts": sum(members.map((item) => item.ours.facts)),
      };
    }),
  );
}

const repeat = (count: number, line: (n: number) => string): string =>
  Array.from({ length: count }, (_, n) => line(n)).join("\n");
const word = (n: number): string => String(n).replace(/\d/g, (digit) => "ghijklmnop"[Number(digit)] ?? "");

/** Each takes a scale, so that the time at four times the size shows whether it is linear. */
const LARGE_INPUTS: Record<string, (scale: number) => string> = {
  "server log": (scale) =>
    repeat(125_000 * scale, (n) => {
      const request = (Math.imul(n, 2654435761) >>> 0).toString(16);
      return `${new Date(n * 400).toISOString()} INFO  http: GET /api/${word(n % 7)}/${n} 200 ${n % 90}ms req=${request}`;
    }),
  "one line": (scale) => "lorem ipsum ".repeat(210_000 * scale),
  "short lines, all different": (scale) => repeat(250_000 * scale, word),
  "passing tests": (scale) => repeat(50_000 * scale, (n) => `test cart::tests::${word(n)}_is_priced_with_tax ... ok`),
  "compiler warnings": (scale) =>
    repeat(
      25_000 * scale,
      (n) => `src/a.c:${n}:9: warning: unused variable 'v${n}'\n  ${n} | int v${n};\n     |     ^~`,
    ),
  JSON: (scale) =>
    `[${repeat(40_000 * scale, (n) => `{"id": ${n}, "name": "${word(n)}", "depot": {"id": ${n % 4}}},`)}1]`,
};

/** In milliseconds of CPU time, which other work on the machine disturbs less than the clock. */
async function medianTime(runs: number, work: () => unknown): Promise<number> {
  const times: number[] = [];
  while (times.length < runs) {
    const start = process.cpuUsage();
    await work();
    const { user, system } = process.cpuUsage(start);
    times.push((user + system) / 1e3);
  }
  return median(times);
}

async function printSpeed(cases: Case[]): Promise<void> {
  const times: number[] = [];
  for (const item of cases) times.push(await medianTime(9, () => dryRun(item)));
  console.log(`\nMedian case ${median(times).toFixed(2)} ms, slowest ${Math.max(...times).toFixed(1)} ms.\n`);

  const rows = [];
  for (const [input, make] of Object.entries(LARGE_INPUTS)) {
    const small = make(1);
    const text = make(4);
    const quarter = await medianTime(3, () => dryRun({ text: small }));
    const peer = await medianTime(3, () => truncateTail(text));
    const delay = monitorEventLoopDelay({ resolution: 1 });
    delay.enable();
    await setTimeout(5);
    const time = await medianTime(3, () => dryRun({ text }));
    delay.disable();
    rows.push({
      input,
      MB: (text.length / 1e6).toFixed(1),
      "MB/s": (text.length / 1e3 / time).toFixed(0),
      "time / pi's tail cut": (time / peer).toFixed(1),
      "time / a quarter's": (time / quarter).toFixed(1),
      "longest JS pause, ms": (delay.max / 1e6).toFixed(0),
    });
  }
  printTable(rows);
}

const benchmark: Benchmark = async ({ data }) => {
  const root = data ?? fileURLToPath(new URL("../__test__/fixtures", import.meta.url));
  const cases = readCases(join(root, "outputs"));
  await printSavings(cases);
  if (existsSync(join(root, "answers"))) {
    console.log("\nAnswers that look like noise:\n");
    await printSavings(readCases(join(root, "answers"), "all"));
  }
  console.log("\nRecorded on the bundled cases:\n");
  printTable(RECORDED_PEERS);
  await printSpeed(cases);
};

export default benchmark;
