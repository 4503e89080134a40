// searchHistory beside ripgrep, which neither parses nor ranks, and beside a JSON.parse loop.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { type Benchmark, median, printTable } from "./measure.ts";
import { NEEDLE_ID, writeSession, writeSessions } from "./sessions.ts";

const RUNS = 5;
const MEGABYTES = 500;
const RARE = "quillfeather";
const COMMON = "theme selector border color";
const api = new URL("../lib/index.cjs", import.meta.url).href;

interface Search {
  query?: string;
  file?: string;
  scope: "all" | "branch";
}

interface Sample {
  ms: number;
  cpuMs: number;
  megabytes: number;
  found: unknown;
}

/** A fresh process for each run, so that peak memory is the run's own. Node's start is not timed. */
function inFreshNode(setup: string, work: string, threads: number): Sample {
  const cpuMs = "(process.cpuUsage(cpu).user + process.cpuUsage(cpu).system) / 1e3";
  const report = `{ ms: performance.now() - start, cpuMs: ${cpuMs}, megabytes: process.resourceUsage().maxRSS / 1024, found }`;
  const code = `${setup}; const cpu = process.cpuUsage(); const start = performance.now(); ${work}; console.log(JSON.stringify(${report}))`;
  const env = { ...process.env, RAYON_NUM_THREADS: String(threads) };
  // On Linux a child's peak starts at its parent's size, so a small shell stands between.
  const viaShell = ["-c", '"$@"; exit', "bash", process.execPath, "--input-type=module", "-e", code];
  return JSON.parse(execFileSync("bash", viaShell, { encoding: "utf8", env }));
}

function search(path: string, wanted: Search, threads: number): Sample {
  const options = JSON.stringify({ paths: [path], ...wanted, includeToolResults: true });
  const work = `const found = (await searchHistory(${options})).hits[0]?.entryId`;
  const sample = inFreshNode(`import { searchHistory } from "${api}"`, work, threads);
  const isRight = wanted.query ? sample.found === NEEDLE_ID : sample.found !== undefined;
  if (!isRight) throw new Error(`The first hit for ${options} was ${sample.found}.`);
  return sample;
}

/** Node cannot read a child's CPU time, so bash does the timing. */
function ripgrep(path: string, query: string): { ms: number; cpuMs: number } {
  const script = 'TIMEFORMAT="%3R %3U %3S"; time rg -ic "$0" "$1"';
  const options = { encoding: "utf8", env: { ...process.env, LC_ALL: "C" } } as const;
  const { status, stderr } = spawnSync("bash", ["-c", script, query.replaceAll(" ", "|"), path], options);
  if (status !== 0) throw new Error("This benchmark needs bash and ripgrep (rg) on PATH.");
  const [wall = 0, user = 0, system = 0] = stderr.split(" ").map((seconds) => Number(seconds) * 1e3);
  return { ms: wall, cpuMs: user + system };
}

function parseLoop(path: string): number {
  const setup = `import { createReadStream } from "node:fs"; import { createInterface } from "node:readline"`;
  const work = `let found = 0; for await (const line of createInterface(createReadStream(${JSON.stringify(path)})))
    if (JSON.parse(line).message?.content?.[0]?.text?.toLowerCase().includes("${RARE}")) found++`;
  return inFreshNode(setup, work, 1).ms;
}

function measure(path: string, wanted: Search, threads: number): Record<string, string> {
  const runs = Array.from({ length: RUNS }, () => ({
    ...search(path, wanted, threads),
    rg: ripgrep(path, wanted.query ?? wanted.file ?? ""),
  }));
  return {
    ms: median(runs.map((run) => run.ms)).toFixed(0),
    "CPU ms": median(runs.map((run) => run.cpuMs)).toFixed(0),
    "x ripgrep": median(runs.map((run) => run.ms / run.rg.ms)).toFixed(1),
    "x its CPU": median(runs.map((run) => run.cpuMs / run.rg.cpuMs)).toFixed(1),
    "peak MB": Math.max(...runs.map((run) => run.megabytes)).toFixed(0),
  };
}

const benchmark: Benchmark = async ({ data }) => {
  const folder = mkdtempSync(join(tmpdir(), "pi-stow-bench-"));
  const recordings = data && join(data, "sessions");
  const threads = availableParallelism();
  const searches: Record<string, Search> = {
    "rare word": { query: RARE, scope: "all" },
    "common words": { query: COMMON, scope: "all" },
    "common words, branch": { query: COMMON, scope: "branch" },
    // A file that the sessions often read or change.
    file: { file: recordings ? "theme.ts" : "mod.rs", scope: "all" },
  };
  try {
    const oneFile = writeSession(join(folder, "session.jsonl"), MEGABYTES, recordings);
    const layouts = { one: oneFile, many: writeSessions(join(folder, "many"), MEGABYTES, recordings) };
    const rows = Object.entries(layouts).flatMap(([files, path]) =>
      Object.entries(searches).map(([name, wanted]) => ({
        files,
        search: name,
        threads,
        ...measure(path, wanted, threads),
      })),
    );
    const alone = measure(oneFile, { query: COMMON, scope: "all" }, 1);
    printTable([...rows, { files: "one", search: "common words", threads: 1, ...alone }]);
    console.log(`\n${MEGABYTES} MB. A JSON.parse loop over the one file takes ${parseLoop(oneFile).toFixed(0)} ms.`);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
};

export default benchmark;
