// Runs `rtk rewrite`. Its `--help` describes the exit codes.
import { execFile } from "node:child_process";

const TIMEOUT_SECONDS = 3;

export type Decision = { kind: "keep" } | { kind: "rewrite"; command: string } | { kind: "block"; reason: string };

export interface Invocation {
  path: string;
  /** rtk reads the project's own rules. */
  cwd: string;
  signal?: AbortSignal;
}

function run({ path, cwd, signal }: Invocation, args: string[]): Promise<{ code: number; printed: string }> {
  const options = { cwd, signal, timeout: TIMEOUT_SECONDS * 1000, killSignal: "SIGKILL", windowsHide: true } as const;
  return new Promise((resolve, reject) => {
    const child = execFile(path, args, options, (error, stdout) => {
      const code = error ? error.code : 0;
      if (typeof code === "number") resolve({ code, printed: stdout.replace(/\r?\n$/, "") });
      else if (code) reject(new Error(`failed with ${code}`));
      else if (error?.killed) reject(new Error(`did not answer in ${TIMEOUT_SECONDS} seconds`));
      else reject(new Error(`crashed with ${error?.signal}`));
    });
    child.stdin?.end();
  });
}

/** An unrelated crate installs a program of the same name, whose usage error would read as a denial. */
export async function checkIdentity(invocation: Invocation): Promise<void> {
  const { code, printed } = await run(invocation, ["rewrite", "--help"]);
  if (code !== 0 || !/\brewrite\b/i.test(printed)) {
    throw new Error("has no rewrite command, so it is too old or another program of that name");
  }
}

export const versionOf = async (invocation: Invocation): Promise<string> =>
  (await run(invocation, ["--version"])).printed;

export async function decide(invocation: Invocation, command: string): Promise<Decision> {
  const { code, printed } = await run(invocation, ["rewrite", "--", command]);
  const silent = printed.trim() === "";
  if (code === 1) return { kind: "keep" };
  // A silent denial defers to the host's own rules, which then see the command as the model wrote it.
  if (code === 2) return silent ? { kind: "keep" } : { kind: "block", reason: printed };
  // 0 and 3 differ in whether a host may skip its approval step, and pi-stow approves nothing.
  if (code !== 0 && code !== 3) throw new Error(`exited with code ${code}`);
  return silent || printed.trim() === command.trim() ? { kind: "keep" } : { kind: "rewrite", command: printed };
}
