import { readFileSync } from "node:fs";
import { cleanCommand } from "./clean.ts";
import { type Command, UsageError } from "./command.ts";
import { compactCommand } from "./compact.ts";
import { doctorCommand } from "./doctor.ts";
import { filterCommand } from "./filter.ts";
import { getCommand } from "./get.ts";
import { reportCommand } from "./report/command.ts";
import { searchCommand } from "./search.ts";
import { sessionsCommand } from "./sessions.ts";
import { showCommand } from "./show.ts";
import { printText, warn } from "./terminal.ts";

const COMMANDS = new Map<string, Command>([
  ["search", searchCommand],
  ["get", getCommand],
  ["sessions", sessionsCommand],
  ["show", showCommand],
  ["compact", compactCommand],
  ["filter", filterCommand],
  ["report", reportCommand],
  ["clean", cleanCommand],
  ["doctor", doctorCommand],
]);

const HELP = `pi-stow keeps the pi coding agent's context small and loses nothing.

Usage: pi-stow <command> [options]

${[...COMMANDS].map(([name, { help }]) => `  ${name.padEnd(9)}${help.split("\n")[0]}`).join("\n")}

pi-stow <command> --help lists a command's options. NO_COLOR turns colour off.
PI_CODING_AGENT_DIR names pi's folder, ~/.pi/agent by default.`;

function show(text: string): number {
  printText(text);
  return 0;
}

async function main([name = "--help", ...args]: string[]): Promise<number> {
  if (["--help", "-h", "help"].includes(name)) return show(COMMANDS.get(args[0] ?? "")?.help ?? HELP);
  if (["--version", "-v"].includes(name)) {
    return show(JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8")).version);
  }
  const command = COMMANDS.get(name);
  const own = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  try {
    if (!command) throw new UsageError(`There is no command "${name}".`);
    return own.includes("--help") || own.includes("-h") ? show(command.help) : await command.run(args);
  } catch (error) {
    const hint = error instanceof UsageError ? `\nSee pi-stow ${command ? `${name} ` : ""}--help.` : "";
    warn(`${(error as Error).message}${hint}`);
    return 2;
  }
}

// A reader such as `head` may leave early. That is no fault, and the exit code stands.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code === "EPIPE") return;
    if (stream === process.stdout) warn(`cannot write the output: ${error.message}`);
    process.exit(2);
  });
}
process.exitCode = await main(process.argv.slice(2));
