// pi's warm start with and without pi-stow: from spawning it until it answers its first RPC command.
import { rmSync } from "node:fs";
import { startRpcPi } from "../scripts/scripted-pi/run.ts";
import { createSandbox, projectRoot, writeIn } from "../scripts/scripted-pi/sandbox.ts";
import { type Benchmark, median, millisecondsOf, printTable } from "./measure.ts";

const RUNS = 61;

const benchmark: Benchmark = async () => {
  const sandbox = createSandbox();
  // Any TypeScript extension makes pi load its compiler; the empty one shows that share.
  const empty = writeIn(sandbox.root, "empty.ts", "export default function (): void {}\n");
  const setUps = Object.entries({ "plain pi": [], "an empty extension": [empty], "pi-stow": [projectRoot] });
  const times = setUps.map((): number[] => []);
  try {
    // In turns, so that the machine's drift falls on all alike. The first round warms the caches.
    for (let round = 0; round <= RUNS; round++) {
      for (const [index, [, extensions]] of setUps.entries()) {
        const pi = await startRpcPi(sandbox, { extensions });
        const ms = await millisecondsOf(() => pi.send({ type: "get_state" }));
        await pi.close();
        if (round) times[index]?.push(ms);
      }
    }
  } finally {
    rmSync(sandbox.root, { recursive: true, force: true });
  }
  const [plain = []] = times;
  printTable(
    times.map((runs, index) => ({
      "started with": setUps[index]?.[0] ?? "",
      ms: median(runs).toFixed(0),
      "added ms": median(runs.map((ms, round) => ms - (plain[round] ?? 0))).toFixed(0),
      "x plain pi": (median(runs) / median(plain)).toFixed(2),
    })),
  );
};

export default benchmark;
