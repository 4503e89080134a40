import { isUtf8 } from "node:buffer";
import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { closeSync, createReadStream, mkdtempSync, openSync, rmSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";
// Node itself refuses to start a .cmd file, such as npm on Windows. This quotes its arguments for cmd.exe.
import spawn from "cross-spawn";
import { compact } from "../../lib/index.cjs";
import { type Command, parse, UsageError, userSettings } from "./command.ts";
import { explanation } from "./explain.ts";
import { userFilters, warnOfFilters } from "./filter.ts";
import { harmless, printText, warn } from "./terminal.ts";

const MAX_INPUT_BYTES = 256e6;

interface Options {
  command?: string | undefined;
  filter?: string[] | undefined;
  explain?: boolean | undefined;
}

async function passOn(bytes: Buffer): Promise<void> {
  const output = process.stdout.isTTY ? harmless(bytes.toString()) : bytes;
  await new Promise((written) => process.stdout.write(output, written));
}

/** Whatever goes wrong, the user still gets the output. */
async function printCompacted(
  input: Readable,
  { command, filter = [], explain }: Options,
  exitCode: number,
): Promise<void> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of input as AsyncIterable<Buffer>) {
    if (size <= MAX_INPUT_BYTES && size + chunk.length > MAX_INPUT_BYTES) warn("not compacted: it is over 256 MB.");
    size += chunk.length;
    chunks.push(chunk);
    if (size <= MAX_INPUT_BYTES) continue;
    for (const held of chunks.splice(0)) await passOn(held);
    if (!process.stdout.writable) return;
  }
  const bytes = Buffer.concat(chunks);
  if (!bytes.length) return;
  try {
    if (!isUtf8(bytes)) throw new Error("it is not UTF-8 text.");
    const { settings, store } = userSettings();
    if (!settings.enabled || !settings.outputCompaction.enabled) throw new Error("the settings switch it off.");
    const result = await compact({
      text: bytes.toString(),
      command,
      exitCode,
      store: explain ? false : store,
      settings: settings.outputCompaction,
      filters: [...userFilters(), ...filter],
      explain,
    });
    warnOfFilters(result);
    if (explain) return printText(explanation(bytes.toString(), result));
    if (!result.stages.length) return await passOn(bytes);
    printText(process.stdout.isTTY ? harmless(result.text) : result.text);
  } catch (error) {
    warn(`not compacted: ${(error as Error).message}`);
    await passOn(bytes);
  }
}

/** Both streams go to one file, which keeps their order. Returns the exit code that a shell would give. */
async function runInto(path: string, [program = "", ...args]: string[]): Promise<number> {
  const file = openSync(path, "w", 0o600);
  let child: ChildProcess | undefined;
  // Outlive an interrupted command, to show what it had printed.
  const signals = ["SIGINT", "SIGTERM"] as const;
  const forward = (signal: NodeJS.Signals): void => void child?.kill(signal);
  for (const signal of signals) process.on(signal, forward);
  try {
    child = spawn(program, args, { stdio: ["inherit", file, file] });
    const [code, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
    return code ?? 128 + constants.signals[signal];
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    warn(`cannot run ${program}: ${code === "ENOENT" ? "command not found" : message}`);
    return code === "ENOENT" ? 127 : 126;
  } finally {
    closeSync(file);
    for (const signal of signals) process.off(signal, forward);
  }
}

/** The pipeline reads the command as shell, to tell data from a report. It is never run that way. */
function asShell(argv: string[]): string {
  if (/(^|[/\\])(ba|z|da)?sh(\.exe)?$/.test(argv[0] ?? "") && argv[1] === "-c") return argv[2] ?? "";
  return argv.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
}

export const compactCommand: Command = {
  help: `Compact a command's output as the extension does

Usage: pi-stow compact [options] -- <program> [arguments]
       <program> 2>&1 | pi-stow compact [options]

With --, it runs the program, without a shell, and exits with the program's exit code.
The original is stored, and pi-stow get <handle> prints it.

      --command <text>  The command that wrote standard input, so that data stays exact
      --filter <path>   A filter, or a folder of them, beside those in pi's folder. Can be repeated
      --explain         Show which rule removes (-) or changes (~) which line, and store nothing`,

  async run(args) {
    const split = args.includes("--") ? args.indexOf("--") : args.length;
    const { values, positionals } = parse(args.slice(0, split), {
      command: { type: "string" },
      filter: { type: "string", multiple: true },
      explain: { type: "boolean" },
    });
    const argv = args.slice(split + 1);
    if (positionals.length)
      throw new UsageError(`Put -- before the program: pi-stow compact -- ${positionals.join(" ")}`);
    if (!argv.length) {
      if (process.stdin.isTTY || split < args.length)
        throw new UsageError("Pipe some output in, or name a program after --.");
      await printCompacted(process.stdin, values, 0);
      return 0;
    }
    const folder = mkdtempSync(join(tmpdir(), "pi-stow-"));
    try {
      const path = join(folder, "output");
      const exitCode = await runInto(path, argv);
      await printCompacted(createReadStream(path), { ...values, command: values.command ?? asShell(argv) }, exitCode);
      return exitCode;
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  },
};
