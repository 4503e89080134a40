// Read compaction on this project's own sources, or on the files below `--data`'s `sources/`.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer";
import { loadAddon } from "../lib/addon.cjs";
import { projectRoot } from "../scripts/scripted-pi/sandbox.ts";
import { type Benchmark, median, millisecondsOf, printTable } from "./measure.ts";

const SOURCE_FILE = /\.([cm]?[jt]sx?|py|rs|go|java|[ch])$/;
const PI_READ_LIMIT = 50 * 1024;
const VARIANTS = {
  minimal: { level: "minimal" },
  aggressive: { level: "aggressive" },
  "220 lines": { level: "none", maxLines: 220 },
} as const;

const benchmark: Benchmark = async ({ data }) => {
  const given = data && join(data, "sources");
  const folders = given && existsSync(given) ? [given] : ["src", "extensions"].map((name) => join(projectRoot, name));
  const files = folders
    .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name)))
    .filter((path) => SOURCE_FILE.test(path))
    .map((path) => ({ path, text: readFileSync(path, "utf8") }))
    .filter(({ text }) => text.length <= PI_READ_LIMIT && text.split("\n").length > 81);
  const plain = files.reduce((sum, { text }) => sum + countTokens(text), 0);

  const rows = [];
  for (const [setting, options] of Object.entries(VARIANTS)) {
    const times: number[] = [];
    const shown: string[] = [];
    for (const file of files) {
      const compact = async () =>
        shown.push((await loadAddon().compactRead({ ...file, ...options, cwd: projectRoot }))?.text ?? file.text);
      times.push(await millisecondsOf(compact));
    }
    const tokens = shown.reduce((sum, text) => sum + countTokens(text), 0);
    const ratio = (tokens / plain).toFixed(2);
    rows.push({ setting, files: files.length, tokens, "of plain pi": ratio, "median ms": median(times).toFixed(1) });
  }
  printTable(rows);
};

export default benchmark;
