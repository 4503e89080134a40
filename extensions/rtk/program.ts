// Runs `rtk rewrite`. Its `--help` describes the exit codes.
import { execFile } from "node:child_process";
import { messageOf } from "../errors.ts";

/** rtk answers in milliseconds, and every command waits for it. */
const TIMEOUT_SECONDS = 3;
/** A broken rtk must not cost every command that wait. */
const MAX_FAILURES_IN_A_ROW = 2;
/** Windows allows a command line of 32,767 characters. Longer commands are scripts, and run as they are. */
const MAX_COMMAND_CHARS = 30_000;

/** What rtk wants done with a command. */
export type Decision = { kind: "keep" } | { kind: "rewrite"; command: string } | { kind: "block"; reason: string };

interface Answer {
  code: number;
  printed: string;
}

function decisionOf({ code, printed }: Answer, command: string): Decision {
  const isSilent = printed.trim() === "";
  if (code === 1) return { kind: "keep" };
  // A silent denial defers to the host's own rules, which have allowed the command by now.
  if (code === 2) return isSilent ? { kind: "keep" } : { kind: "block", reason: printed };
  // 0 and 3 differ in whether a host may skip its approval step, and pi-stow approves nothing.
  if (code !== 0 && code !== 3) throw new Error(`exited with code ${code}`);
  return isSilent || printed.trim() === command.trim() ? { kind: "keep" } : { kind: "rewrite", command: printed };
}

/** One installed rtk. It is asked in the project's folder, whose own rules it reads. */
export class Program {
  readonly #path: string;
  #identity: Promise<void> | undefined;
  #failures = 0;

  constructor(path: string) {
    this.#path = path;
  }

  /** Rejects with a sentence that names the program and its fault. */
  async decide(command: string, cwd: string, signal: AbortSignal | undefined): Promise<Decision> {
    const canBeAsked = command.length <= MAX_COMMAND_CHARS && !command.includes("\0");
    if (!canBeAsked || this.#failures >= MAX_FAILURES_IN_A_ROW) return { kind: "keep" };
    try {
      await this.#identify(cwd);
      const decision = decisionOf(await this.#run(["rewrite", "--", command], cwd, signal), command);
      this.#failures = 0;
      return decision;
    } catch (error) {
      if (signal?.aborted) return { kind: "keep" };
      this.#failures++;
      throw new Error(`${this.#path} ${messageOf(error)}.`);
    }
  }

  /** Its version and place, or its fault. */
  async describe(cwd: string): Promise<string> {
    try {
      await this.#identify(cwd);
      return `${(await this.#run(["--version"], cwd)).printed} works, at ${this.#path}.`;
    } catch (error) {
      return `${this.#path} ${messageOf(error)}. Commands run unchanged.`;
    }
  }

  /** An unrelated crate installs a program of the same name, whose usage error would read as a denial. */
  #identify(cwd: string): Promise<void> {
    this.#identity ??= this.#run(["rewrite", "--help"], cwd).then(({ code, printed }) => {
      if (code === 0 && /\brewrite\b/i.test(printed)) return;
      throw new Error("has no rewrite command, so it is too old or another program of that name");
    });
    return this.#identity;
  }

  #run(args: string[], cwd: string, signal?: AbortSignal): Promise<Answer> {
    const options = { cwd, signal, timeout: TIMEOUT_SECONDS * 1000, killSignal: "SIGKILL", windowsHide: true } as const;
    return new Promise((resolve, reject) => {
      const child = execFile(this.#path, args, options, (error, stdout) => {
        const code = error ? error.code : 0;
        if (typeof code === "number") resolve({ code, printed: stdout.replace(/\r?\n$/, "") });
        else if (code) reject(new Error(`failed with ${code}`));
        else if (error?.killed) reject(new Error(`did not answer in ${TIMEOUT_SECONDS} seconds`));
        else reject(new Error(`crashed with ${error?.signal}`));
      });
      child.stdin?.end();
    });
  }
}
