import { type ChildProcess, spawn } from "node:child_process";
import { devNull } from "node:os";
import { loadAddon } from "../../../lib/addon.cjs";
import { quoted } from "../call.ts";

const IS_WINDOWS = process.platform === "win32";
const MAX_OUTPUT_CHARS = 1e6;
/** With `core.symlinks` off a link is checked out as a small file, so no later `read` can follow it. */
const CONFIG = [
  "core.symlinks=false",
  `core.hooksPath=${devNull}`,
  "core.fsmonitor=false",
  "core.autocrlf=false",
  "gc.auto=0",
  "maintenance.auto=false",
  "credential.interactive=false",
];
const NEVER_ASK = { GIT_TERMINAL_PROMPT: "0", GIT_ASKPASS: "", SSH_ASKPASS_REQUIRE: "never", GCM_INTERACTIVE: "never" };
/** Set when pi runs inside a git hook; they would turn our commands on the user's repository. */
const REPOSITORY_VARIABLES = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|SHALLOW_FILE|.*OBJECT_DIRECTOR.*)$/;

/** git leaves the transfer to helper processes, which must go too. */
function stop(child: ChildProcess): void {
  if (child.pid === undefined) return;
  try {
    if (IS_WINDOWS) spawn("taskkill", ["/pid", String(child.pid), "/t", "/f"]).on("error", () => child.kill());
    else process.kill(-child.pid, "SIGKILL");
  } catch {
    // It has just ended.
  }
}

function failure(stderr: string): Error {
  if (/could not read Username|unable to get password|Authentication failed|repository .*not found/i.test(stderr)) {
    return new Error("The repository does not exist, or is private and git has no credentials for it.");
  }
  const line = stderr.match(/^(fatal|error): .*/m)?.[0] ?? stderr;
  return new Error(`git failed: ${quoted(loadAddon().redact(line), 300)}`);
}

/** Resolves with git's output. On abort, rejects only once git has ended. */
export function git(args: string[], cwd: string, signal: AbortSignal): Promise<string> {
  signal.throwIfAborted();
  const inherited = Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLES.test(name));
  const child = spawn("git", [...CONFIG.flatMap((setting) => ["-c", setting]), ...args], {
    cwd,
    env: { ...Object.fromEntries(inherited), ...NEVER_ASK, GIT_LFS_SKIP_SMUDGE: "1", LC_ALL: "C" },
    stdio: ["ignore", "pipe", "pipe"],
    // Its own session has no terminal on which ssh could prompt.
    detached: !IS_WINDOWS,
    windowsHide: true,
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (chunk: string) => {
      if (output[name].length < MAX_OUTPUT_CHARS) output[name] += chunk;
    });
  }
  const abort = (): void => stop(child);
  signal.addEventListener("abort", abort);
  process.on("exit", abort);
  return new Promise<string>((resolve, reject) => {
    child.on("error", (error) => reject(new Error(`git could not be started (${error.message}). Is it installed?`)));
    child.on("close", (code) => {
      if (signal.aborted) reject(signal.reason);
      else if (code === 0) resolve(output.stdout);
      else reject(failure(output.stderr));
    });
  }).finally(() => {
    signal.removeEventListener("abort", abort);
    process.off("exit", abort);
  });
}
