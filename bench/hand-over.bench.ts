// handOver on a large session, beside a loop that only parses the same lines.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Benchmark, median, printTable } from "./measure.ts";
import { writeSession } from "./sessions.ts";

const RUNS = 5;
const api = new URL("../lib/index.cjs", import.meta.url).href;

interface Sample {
  ms: number;
  cpuMs: number;
  megabytes: number;
  size: number;
}

/** Runs `work`, which sets `size`, in a process of its own, so that the peak memory is its own too. */
function measure(imports: string, work: string): Sample {
  const code = `${imports};
    const cpu = process.cpuUsage(), start = performance.now();
    ${work};
    const ms = performance.now() - start, { user, system } = process.cpuUsage(cpu);
    console.log(JSON.stringify({ ms, cpuMs: (user + system) / 1e3, megabytes: process.resourceUsage().maxRSS / 1024, size }))`;
  // On Linux a child's peak starts at its parent's size, so a small shell stands between.
  const viaShell = ["-c", '"$@"; exit', "bash", process.execPath, "--input-type=module", "-e", code];
  return JSON.parse(execFileSync("bash", viaShell, { encoding: "utf8" }));
}

const benchmark: Benchmark = async ({ data }) => {
  const folder = mkdtempSync(join(tmpdir(), "pi-stow-bench-"));
  try {
    const rows = [10, 100].map((megabytes) => {
      const path = JSON.stringify(writeSession(join(folder, "s.jsonl"), megabytes, data && join(data, "sessions")));
      const runs = Array.from({ length: RUNS }, () => ({
        ...measure(`import { handOver } from "${api}"`, `const size = (await handOver({ path: ${path} })).text.length`),
        loop: measure(
          'import { createReadStream } from "node:fs"; import { createInterface } from "node:readline"',
          `let size = 0; for await (const line of createInterface(createReadStream(${path}))) size += Boolean(JSON.parse(line))`,
        ),
      }));
      return {
        MB: megabytes,
        ms: median(runs.map((run) => run.ms)).toFixed(0),
        "CPU ms": median(runs.map((run) => run.cpuMs)).toFixed(0),
        "x JSON.parse": median(runs.map((run) => run.ms / run.loop.ms)).toFixed(2),
        "peak MB": Math.max(...runs.map((run) => run.megabytes)).toFixed(0),
        characters: runs[0]?.size ?? 0,
      };
    });
    printTable(rows);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
};

export default benchmark;
