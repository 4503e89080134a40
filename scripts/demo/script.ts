// What the demo's model does, for each of the user's three prompts.
import type { Step } from "../scripted-pi/model.ts";
import { COMMANDS, RATE_FILES, RUN_TESTS } from "./project.ts";

export const PIN = "Amounts stay in minor units.";
export const SEARCH = { query: '"2014,700,"', includeToolResults: true };

const ROUNDING = "Math.round(amount * 100)";
const HALF_TO_EVEN =
  'Number((amount * 100).toLocaleString("en", { maximumFractionDigits: 0, roundingMode: "halfEven", useGrouping: false }))';

const bash = (command: string): Step => ({ tool: "bash", args: { command } });
const read = (path: string): Step => ({ tool: "read", args: { path } });

export const INVESTIGATION: Step[] = [
  ...COMMANDS.map(bash),
  ...Object.keys(RATE_FILES).flatMap((name) => [read(name), bash(`grep -c EURO ${name} || true`)]),
  read("money.mjs"),
  { text: "The rates are sound. toCents rounds halves up, which fails one test. I have changed nothing yet." },
];

export const NOTE = {
  learnt: `The rate files are sound. One test fails, since toCents rounds halves up. Tests: ${RUN_TESTS}.`,
  now: "Nothing is changed yet. Next: make `toCents` in money.mjs round half to even, and run the tests.",
};

/** The request for the note comes with the task's first result. */
export const FIX: Step[] = [
  bash("grep -n toCents money.test.mjs"),
  { tool: "history_note", args: NOTE },
  { tool: "edit", args: { path: "money.mjs", edits: [{ oldText: ROUNDING, newText: HALF_TO_EVEN }] } },
  bash(RUN_TESTS),
  { text: "Fixed." },
];

export const lookUp = (latestResult: () => string): Step[] => [
  { tool: "history_search", args: SEARCH },
  () => ({ tool: "history_get", args: { entryId: latestResult().split(" ")[0], lines: "700" } }),
  { text: "I have it from my earlier read." },
];
