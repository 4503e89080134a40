// `pi-stow report` on 2 GB of sessions, beside a loop that only parses their lines.
import { spawnSync } from "node:child_process";
import { createReadStream, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { projectRoot, type Sandbox, writeIn } from "../scripts/scripted-pi/sandbox.ts";
import { sessionsIn } from "./data.ts";
import { type Benchmark, millisecondsOf, type Options, printTable } from "./measure.ts";
import { generatedSession } from "./replay/generated.ts";
import { inSandbox } from "./scoring.ts";

const BYTES = 2e9;
const GENERATED_PROMPTS = 24;
const PRINTS_PEAK = "data:text/javascript,process.on('exit',()=>console.error('peak',process.resourceUsage().maxRSS))";

/** The recordings over and over, with other ids and times, or else the report would count them once. */
function writeSessions({ sessionDir }: Sandbox, options: Options): string[] {
  const recordings = options.data ? sessionsIn(options, "long-sessions").map((path) => readFileSync(path, "utf8")) : [];
  const paths: string[] = [];
  for (let bytes = 0; bytes < BYTES; ) {
    const copy = paths.length;
    const text =
      recordings[copy % recordings.length]
        ?.replace(/"(?:uuid|parentUuid|sessionId|id|parentId|firstKeptEntryId)":"(?!toolu|call)/g, `$&${copy}-`)
        .replace(/("timestamp":"[^"]{20})\d{3}Z/g, `$1${String(copy % 1000).padStart(3, "0")}Z`) ??
      generatedSession(GENERATED_PROMPTS, `session${copy}`);
    paths.push(writeIn(sessionDir, `${copy}.jsonl`, text));
    bytes += Buffer.byteLength(text);
  }
  return paths;
}

async function parseLines(paths: string[]): Promise<void> {
  for (const path of paths) {
    for await (const line of createInterface(createReadStream(path))) {
      try {
        JSON.parse(line);
      } catch {
        // Real sessions have malformed lines.
      }
    }
  }
}

const benchmark: Benchmark = (options) =>
  inSandbox(async (sandbox) => {
    const paths = writeSessions(sandbox, options);
    const cli = [process.execPath, "--import", PRINTS_PEAK, join(projectRoot, "bin/pi-stow.js")];
    // On Linux a child's peak starts at its parent's size, so a small shell stands between.
    const args = ["-c", '"$@"; exit', "bash", ...cli, "report", sandbox.sessionDir];
    const start = performance.now();
    const { status, stdout, stderr } = spawnSync("bash", args, { encoding: "utf8", env: sandbox.env });
    const ms = performance.now() - start;
    if (status !== 0 || stdout.includes("a fork copied")) throw new Error(`The report failed: ${stderr}${stdout}`);
    printTable([
      {
        "2 GB in": stdout.slice(0, stdout.indexOf("\n")),
        seconds: (ms / 1e3).toFixed(1),
        "x JSON.parse": (ms / (await millisecondsOf(() => parseLines(paths)))).toFixed(1),
        "peak MB": (Number(/peak (\d+)/.exec(stderr)?.[1]) / 1024).toFixed(0),
        "progress lines": stderr.match(/\d+%/g)?.length ?? 0,
      },
    ]);
  });

export default benchmark;
