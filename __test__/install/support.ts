import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { expect, vi } from "vitest";
import { piCommand } from "../../scripts/scripted-pi/sandbox.ts";
import { bash, handleIn, projectRoot } from "../support/pi.ts";

export const tools = join(projectRoot, "tools/install-test/node_modules");
export const smoke = join(projectRoot, "scripts/release/smoke.mjs");

export const pathWithoutRust = process.env.PATH.split(delimiter)
  .filter((folder) => !existsSync(join(folder, "cargo")) && !existsSync(join(folder, "rustc")))
  .join(delimiter);

/** This process's environment, less what `npm run` added. */
export const outsideNpm = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cache)$)/.test(name)),
);

export async function exec(program, args, options) {
  return (await promisify(execFile)(program, args, { maxBuffer: 1 << 28, ...options })).stdout;
}

export function piInstall(box, source, env) {
  const [runtime, script] = piCommand();
  return exec(runtime, [script, "install", source], { cwd: box.cwd, env });
}

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Starts a server, waits until `isUp` stops rejecting, and returns the way to end it. */
export async function serve(program, args, isUp) {
  const child = spawn(program, args, { stdio: "ignore" });
  await vi.waitFor(isUp, { timeout: 120_000, interval: 200 }).catch((error) => {
    child.kill();
    throw error;
  });
  return () => child.kill();
}

/** A real compaction, search and fetch through the pi-stow that `launch` loads. */
export async function expectWorkingInPi(box, launch) {
  const { results, stderr } = await box.run({
    extensions: [],
    ...launch,
    prompts: ["Keep the quill ledger balanced.", "What did I ask for?"],
    steps: [
      { text: "I will." },
      bash("for i in $(seq 300); do echo waiting; done"),
      ([cut]) => [
        { tool: "history_get", args: { entryId: handleIn(cut) } },
        { tool: "history_search", args: { query: "balancing ledgers" } },
        { tool: "fetch_content", args: { url: "http://127.0.0.1:9/" } },
      ],
    ],
  });
  expect(stderr).toBe("");
  expect(results[0].length).toBeLessThan(200);
  expect(results.slice(1)).toEqual([
    "waiting\n".repeat(300),
    expect.stringContaining("quill ledger"),
    expect.stringContaining("PI_STOW_ALLOW_HOSTS"),
  ]);
}
