// How much of the labelled cause of a failed CI run is kept. `labels.json` lists `{ file, failure }` for each log.
import { readFileSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import { truncateTail } from "@earendil-works/pi-coding-agent";
import { compact } from "../lib/index.cjs";
import { labelsOf, pathIn } from "./data.ts";
import { type Benchmark, printTable } from "./measure.ts";

const MOST_LINES = 30;
const FRAME = /^\s*(at |from |File "|#\d+ )/;

/** Labels hold colour codes without their escape character. */
const wordsOf = (text: string): string[] =>
  stripVTControlCharacters(text)
    .replace(/\[[0-9;]*[mK]/g, "")
    .match(/[\p{L}\p{N}]+/gu) ?? [];
const squashed = (text: string): string => wordsOf(text).join("");

/** A diagnostic that was regrouped counts if all of its words are there. */
function shareKept(cause: string[], view: string): number {
  const words = wordsOf(view);
  const whole = words.join("");
  const known = new Set(words);
  const isRegrouped = (line: string): boolean => /\w:\d+/.test(line) && wordsOf(line).every((word) => known.has(word));
  return cause.filter((line) => whole.includes(squashed(line)) || isRegrouped(line)).length / cause.length;
}

const within = (maxChars: number) => async (text: string) =>
  (await compact({ text, command: "./ci.sh", exitCode: 1, settings: { truncate: { maxChars } }, store: false })).text;

const VIEWS: Record<string, (log: string) => Promise<string>> = {
  "pi's tail": async (log) => truncateTail(log).content,
  "pi-stow": within(12_000),
  "pi-stow, limit 6,500": within(6_500),
};

const benchmark: Benchmark = async (options) => {
  const labels = labelsOf<{ file: string; failure: string }>(options, "ci-logs/labels.json", ({ file }) => file);
  const logs = labels.flatMap(({ file, failure }) => {
    const log = readFileSync(pathIn(options, "ci-logs", file), "utf8");
    const whole = squashed(log);
    const counts = (line: string): boolean =>
      !FRAME.test(line) && squashed(line).length >= 8 && whole.includes(squashed(line));
    const cause = [...new Set(failure.split(/[\r\n]+/))].filter(counts).slice(0, MOST_LINES);
    return cause.length ? [{ log, cause }] : [];
  });
  const rows = [];
  for (const [view, show] of Object.entries(VIEWS)) {
    let kept = 0;
    let characters = 0;
    for (const { log, cause } of logs) {
      const text = await show(log);
      kept += shareKept(cause, text) / logs.length;
      characters += text.length / logs.length;
    }
    rows.push({ view, "cause kept": kept.toFixed(3), "mean characters": characters.toFixed(0) });
  }
  console.log(`${logs.length} failed CI logs:\n`);
  printTable(rows);
};

export default benchmark;
