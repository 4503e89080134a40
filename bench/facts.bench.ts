// Recorded command output through pi's own bash tool: the tokens and facts that reach the model, and whether
// history_get returns all that was cut. `outputs` are noisy, and in `answers` the output is what was asked for.
import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Call } from "../scripts/scripted-pi/model.ts";
import { runPi } from "../scripts/scripted-pi/run.ts";
import { projectRoot, type Sandbox, writeIn } from "../scripts/scripted-pi/sandbox.ts";
import { readJson } from "./data.ts";
import { type Benchmark, printTable, sum } from "./measure.ts";
import { inSandbox, RUN_TIMEOUT_MS, tokensIn } from "./scoring.ts";

const FOOTER_TOKENS = 10;
const PAGE_CHARS = 20_000;

interface Case {
  raw: string;
  command: string;
  exitCode: number;
  mustKeep: string[];
  verbatim?: boolean;
}

type Played = Case & { seen: string; fetched: string };

const plain = (text: string): string => stripVTControlCharacters(text).replace(/\s+/g, " ").trim();

function holdsAll(text: string, raw: string): boolean {
  const whole = plain(text);
  const pieces = raw.split(/[\r\n]/).flatMap((line) => plain(line).match(/.{1,200}/gu) ?? []);
  return pieces.every((piece) => whole.includes(piece));
}

/** Overlapping pages of the original that `seen` names. */
function fetchesOf({ raw, seen }: Played): Call[] {
  const entryId = seen.match(/history_get ([\w-]+)/)?.[1];
  return Array.from({ length: entryId ? Math.ceil(raw.length / PAGE_CHARS) : 0 }, (_, page) => ({
    tool: "history_get",
    args: { entryId, offset: page * PAGE_CHARS, maxChars: PAGE_CHARS * 1.5 },
  }));
}

async function play(sandbox: Sandbox, cases: Case[], extensions: string[]): Promise<Played[]> {
  // pi runs this in place of bash, so its own truncation and footers apply.
  const shellPath = writeIn(sandbox.root, "shell", '#!/bin/sh\ncat "$0.output"\nexit "$(cat "$0.status")"\n');
  chmodSync(shellPath, 0o755);
  writeIn(sandbox.agentDir, "settings.json", { shellPath });
  const steps = cases.map(({ raw, command, exitCode }) => (): Call => {
    writeIn(sandbox.root, "shell.output", raw);
    writeIn(sandbox.root, "shell.status", String(exitCode));
    return { tool: "bash", args: { command } };
  });
  const launch = { extensions, keepRequests: false, timeoutMs: RUN_TIMEOUT_MS };
  const { results, sessionFile } = await runPi(sandbox, { ...launch, steps });
  const played = cases.map((item, index) => ({ ...item, seen: results[index] ?? "", fetched: "" }));

  const fetches = played.flatMap(fetchesOf);
  const pages = fetches.length
    ? (await runPi(sandbox, { ...launch, session: sessionFile, steps: [fetches] })).results
    : [];
  return played.map((item) => ({ ...item, fetched: pages.splice(0, fetchesOf(item).length).join("\n") }));
}

function isFaulty({ raw, seen, exitCode, verbatim }: Played): boolean {
  const footer = exitCode ? `Command exited with code ${exitCode}` : "";
  const isAltered = verbatim && seen.replace(footer, "").trimEnd() !== raw.trimEnd();
  return !seen.includes(footer) || isAltered || tokensIn(seen) > tokensIn(raw) + FOOTER_TOKENS;
}

function readCases(folder: string, only: string): Case[] {
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.includes(only))
    .map((name) => ({
      ...readJson<Case>(join(folder, name, "case.json")),
      raw: readFileSync(join(folder, name, "output.txt"), "utf8"),
    }));
}

const benchmark: Benchmark = async ({ data, only }) => {
  const rows = [];
  for (const set of ["outputs", "answers"]) {
    const folder = data && existsSync(join(data, set)) ? data : join(projectRoot, "__test__", "fixtures");
    const cases = readCases(join(folder, set), only);
    if (!cases.length) continue;
    for (const extensions of [[], [projectRoot]]) {
      const played = await inSandbox((sandbox) => play(sandbox, cases, extensions));
      const kept = played.flatMap(({ mustKeep, seen }) => mustKeep.filter((fact) => plain(seen).includes(plain(fact))));
      const whole = played.filter(({ raw, seen, fetched }) => holdsAll(seen, raw) || holdsAll(fetched, raw));
      rows.push({
        set,
        "shown by": extensions.length ? "pi-stow" : "plain pi",
        tokens: sum(played.map(({ seen }) => tokensIn(seen))),
        facts: `${kept.length}/${sum(cases.map(({ mustKeep }) => mustKeep.length))}`,
        "whole, or fetched back": `${whole.length}/${cases.length}`,
        faults: played.filter(isFaulty).length,
      });
    }
  }
  printTable(rows);
};

export default benchmark;
