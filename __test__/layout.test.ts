// The rules of docs/architecture.md that Biome cannot check. It has those about imports in TypeScript.
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { expect, test } from "vitest";
import { projectRoot } from "./support/pi.ts";

/** Each feature of the core, and who else may use it. A report replays what two of the others would have done. */
const FEATURES = { checkpoint: ["report"], compact: ["report"], history: [], occupancy: [], report: [], web: [] };

const read = (path) => readFileSync(posix.join(projectRoot, path), "utf8");
const filesIn = (folder, wanted) =>
  readdirSync(posix.join(projectRoot, folder), { recursive: true })
    .map((name) => posix.join(folder, name.replaceAll("\\", "/")))
    .filter((path) => wanted.test(path));

test("only one file reaches into pi's internals", () => {
  const scripts = ["bench", "bin", "extensions", "lib", "scripts"].flatMap((folder) =>
    filesIn(folder, /(?<!\.d)\.(?:ts|[cm]?js)$/),
  );
  const reaching = scripts.filter((path) => /ExtensionRunner|\.appendCompaction|pi-virtual/.test(read(path)));
  expect(reaching).toEqual(["extensions/pi-internals.ts"]);
});

// Biome's restrictions pass over `require`.
test("the Node API requires nothing from outside lib/", () => {
  expect(filesIn("lib", /^lib\/[^/]+\.cjs$/).filter((path) => read(path).includes('require("../'))).toEqual([]);
});

test.each(Object.entries(FEATURES))("in Rust, no other module depends on %s", (feature, allowed) => {
  const naming = new RegExp(`\\bcrate::(?:\\{[^;]*)?\\b${feature}\\b`);
  const withoutTests = (path) => read(path).split(/#\[cfg\(test\)\]\nmod \w+ \{/)[0];
  const moduleOf = (path) => path.split(/[/.]/)[1];
  const users = filesIn("src", /^(?!.*\/test(?:s|ing)\b).*\.rs$/).filter((path) => naming.test(withoutTests(path)));
  expect(users.filter((path) => ![feature, ...allowed].includes(moduleOf(path)))).toEqual([]);
});
