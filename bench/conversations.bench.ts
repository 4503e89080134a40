// Questions in plain language about long conversations: searchHistory beside SQLite's FTS5.
import { searchHistory } from "../lib/index.cjs";
import { labelsOf, linesOf, pathIn } from "./data.ts";
import { type Benchmark, printTable } from "./measure.ts";
import { fts5 } from "./peers/fts5.ts";
import { type PiEntry, textOf } from "./replay/recording.ts";
import { rankRow } from "./scoring.ts";

interface Question {
  file: string;
  query: string;
  /** The messages labelled as evidence. */
  entryIds: string[];
}

const benchmark: Benchmark = async (options) => {
  const questions = labelsOf<Question>(options, "conversations/labels.json", ({ file }) => file);
  const ours: number[] = [];
  const peer: number[] = [];
  for (const file of new Set(questions.map((question) => question.file))) {
    const path = pathIn(options, "conversations", file);
    const entries = linesOf<PiEntry>(path);
    const search = fts5(entries.map(({ message }) => textOf(message?.content)));
    for (const { query, entryIds } of questions.filter((question) => question.file === file)) {
      const { hits } = await searchHistory({ paths: [path], query, limit: 5 });
      ours.push(hits.findIndex(({ entryId }) => entryIds.includes(entryId)));
      peer.push(search(query).findIndex((line) => entryIds.includes(entries[line]?.id ?? "")));
    }
  }
  printTable([rankRow("pi-stow", ours), rankRow("SQLite FTS5", peer)]);
};

export default benchmark;
