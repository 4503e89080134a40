// 2,000 turns through the real pi, with and without pi-stow. pi keeps every entry in memory, so its
// heap grows either way; what matters is that pi-stow adds no growth of its own.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Step } from "../scripts/scripted-pi/model.ts";
import { runPi } from "../scripts/scripted-pi/run.ts";
import { createSandbox, projectRoot, writeIn } from "../scripts/scripted-pi/sandbox.ts";
import { type Benchmark, printTable } from "./measure.ts";

const TURNS = 2_000;
const SAMPLE_EVERY = 500;

const PROBE = `import { appendFileSync } from "node:fs";
export default function (pi) {
  let turns = 0;
  pi.on("turn_end", () => {
    if (++turns % ${SAMPLE_EVERY}) return;
    gc();
    appendFileSync(process.env.SAMPLES, JSON.stringify(process.memoryUsage()) + "\\n");
  });
}`;

function stepAt(turn: number, withStow: boolean): Step {
  if (withStow && turn % 10 === 9)
    return { tool: "history_search", args: { query: `job ${turn - 5}`, role: "toolResult", limit: 1 } };
  return { tool: "bash", args: { command: `yes waiting for job ${turn} | head -30` } };
}

async function samples(withStow: boolean): Promise<NodeJS.MemoryUsage[]> {
  const sandbox = createSandbox();
  try {
    const file = join(sandbox.root, "samples.jsonl");
    await runPi(sandbox, {
      extensions: [writeIn(sandbox.root, "probe.js", PROBE), ...(withStow ? [projectRoot] : [])],
      env: { SAMPLES: file, NODE_OPTIONS: "--expose-gc" },
      steps: Array.from({ length: TURNS }, (_, turn) => stepAt(turn, withStow)),
      keepRequests: false,
      timeoutMs: 1_800_000,
    });
    return readFileSync(file, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  } finally {
    rmSync(sandbox.root, { recursive: true, force: true });
  }
}

const benchmark: Benchmark = async () => {
  const [plain, stow] = await Promise.all([samples(false), samples(true)]);
  const megabytes = (bytes = 0): string => (bytes / 1e6).toFixed(0);
  printTable(
    stow.map(({ heapUsed, rss }, index) => ({
      turn: (index + 1) * SAMPLE_EVERY,
      "plain heap MB": megabytes(plain[index]?.heapUsed),
      "pi-stow heap MB": megabytes(heapUsed),
      "plain resident MB": megabytes(plain[index]?.rss),
      "pi-stow resident MB": megabytes(rss),
      "x plain": (rss / (plain[index]?.rss ?? 0)).toFixed(2),
    })),
  );
};

export default benchmark;
