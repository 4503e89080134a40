import { spawnSync } from "node:child_process";
import { expect } from "vitest";
import { projectRoot } from "./pi.ts";

const MEMORY_CAP_KB = 1_500_000;

/** Evaluates `expression` with `stow` in scope, in capped memory and time. Returns its value or error's message. */
export function capped(expression) {
  const script = `const stow = require("pi-stow");
    (async () => ${expression})().catch((error) => error.message).then((value) => console.log(JSON.stringify(value)))`;
  const args = ["-c", `ulimit -d ${MEMORY_CAP_KB}; exec "$@"`, "-", process.execPath, "-e", script];
  const env = { ...process.env, RAYON_NUM_THREADS: "2" };
  const { stdout, stderr } = spawnSync("bash", args, { cwd: projectRoot, env, encoding: "utf8", timeout: 100_000 });
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}
