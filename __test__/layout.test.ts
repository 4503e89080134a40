// The rules of docs/architecture.md about who may import whom.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { expect, test } from "vitest";
import { projectRoot } from "./support/pi.ts";

const FOUNDATIONS = ["text", "store", "shell", "session", "transcript", "provider", "settings", "cancel", "error"];
/** A report replays what these features would have done. */
const USES = { report: ["compact", "checkpoint"] };

const read = (path) => readFileSync(posix.join(projectRoot, path), "utf8");
const exists = (path) => existsSync(posix.join(projectRoot, path));
const filesIn = (folder, wanted) =>
  readdirSync(posix.join(projectRoot, folder), { recursive: true })
    .map((name) => posix.join(folder, name.replaceAll("\\", "/")))
    .filter((path) => wanted.test(path));

function scriptImports(path) {
  const specifiers = read(path).matchAll(/(?:\bfrom |\bimport ?\(?|\brequire\()"(\.[^"]+)"/g);
  return [...specifiers].map(([, specifier]) => posix.join(posix.dirname(path), specifier));
}

/** `a::{b, c::d}` as `a::b` and `a::c::d`. */
function expand(path) {
  const innermost = /([\w:]*)\{([^{}]*)\}/.exec(path);
  if (!innermost) return path.split(",");
  const [whole, prefix, items] = innermost;
  const spread = items
    .split(",")
    .filter(Boolean)
    .map((item) => prefix + item);
  return expand(path.replace(whole, spread.join(",")));
}

const rustCode = (path) =>
  read(path)
    .split(/#\[cfg\(test\)\]\nmod \w+ \{/)[0]
    .replace(/^\s*\/\/.*$/gm, "");
const moduleOf = (path) => path.replace(/(?:\/mod|\/lib)?\.rs$/, "");
const fileOf = (module) => [`${module}.rs`, `${module}/mod.rs`, `${module}/lib.rs`].find(exists);
const usesIn = (code, pattern) =>
  [...code.matchAll(pattern)].flatMap(([, tree]) => expand(tree.replace(/ as \w+|\s/g, "")));
const RE_EXPORT = /^pub(?:\(\w+\))? use ([^;]+);/gm;

/** The file that defines what `name` means in `from`, through any re-exports. */
function definerOf(from, name) {
  let [module, file] = [moduleOf(from), undefined];
  for (const part of name.split("::")) {
    const next = { crate: "src", self: module, super: posix.dirname(module) }[part] ?? `${module}/${part}`;
    if (!fileOf(next)) {
      const origin = file && usesIn(rustCode(file), RE_EXPORT).find((path) => path.endsWith(`::${part}`));
      return origin ? definerOf(file, origin) : file;
    }
    [module, file] = [next, fileOf(next)];
  }
  return file;
}

function rustImports(path) {
  const code = rustCode(path);
  const body = code.replace(/^\s*(?:pub\S* )?use [^;]+;/gm, "");
  const reExports = usesIn(code, RE_EXPORT).filter((name) => new RegExp(`\\b${name.split("::").at(-1)}\\b`).test(body));
  const names = [
    ...usesIn(code, /^\s*use ([^;]+);/gm),
    ...reExports,
    ...(body.match(/(?<![\w:.$])[a-z_]+(?:::\w+)+/g) ?? []),
  ];
  return names.map((name) => definerOf(path, name)).filter((file) => file && file !== path);
}

const graphOf = (paths, importsOf) => new Map(paths.map((path) => [path, new Set(importsOf(path))]));
const edgesOf = (graph) => [...graph].flatMap(([from, imports]) => [...imports].map((to) => [from, to]));

/** The groups of files in which each leads to every other. */
function circlesIn(graph) {
  const reach = (start) => {
    const found = new Set(graph.get(start));
    for (const file of found) for (const next of graph.get(file) ?? []) found.add(next);
    return found;
  };
  const reaches = new Map([...graph.keys()].map((file) => [file, reach(file)]));
  const circleOf = ([file, found]) => [...found].filter((other) => reaches.get(other)?.has(file)).sort();
  return [...new Set([...reaches].map((entry) => circleOf(entry).join(" ")).filter(Boolean))];
}

const SCRIPTS = graphOf(
  ["bench", "bin", "extensions", "lib", "scripts"].flatMap((folder) => filesIn(folder, /(?<!\.d)\.(?:ts|[cm]?js)$/)),
  scriptImports,
);
const RUST = graphOf(filesIn("src", /^(?!.*\/test(?:s|ing)\b).*\.rs$/), rustImports);

test("imports are found, and so is a circle", () => {
  expect(SCRIPTS.get("extensions/rtk/index.ts")).toContain("extensions/rtk/rewriting.ts");
  expect(RUST.get("src/store/ledger.rs")).toEqual(
    new Set(["src/store/handle.rs", "src/store/files.rs", "src/error.rs", "src/cancel.rs"]),
  );
  expect(circlesIn(graphOf(["a", "b", "c", "d"], (file) => [{ a: "b", b: "c", c: "a", d: "a" }[file]]))).toEqual([
    "a b c",
  ]);
});

test("no TypeScript files import each other", () => expect(circlesIn(SCRIPTS)).toEqual([]));

test("no Rust files import each other", () => expect(circlesIn(RUST)).toEqual([]));

test("only one file reaches into pi's internals", () => {
  const reaching = [...SCRIPTS.keys()].filter((path) =>
    /ExtensionRunner|\.appendCompaction|pi-virtual/.test(read(path)),
  );
  expect(reaching).toEqual(["extensions/pi-internals.ts"]);
});

test("the Node API and the CLI do not import from the extension, and nothing shipped from what is not", () => {
  const allowed = { lib: ["lib"], bin: ["bin", "lib"], extensions: ["extensions", "lib"] };
  const topOf = (path) => path.split("/")[0];
  expect(edgesOf(SCRIPTS).filter(([from, to]) => allowed[topOf(from)]?.includes(topOf(to)) === false)).toEqual([]);
});

test("in Rust, features depend on the foundations and not on each other", () => {
  const topOf = (path) => moduleOf(path).split("/")[1];
  const isAllowed = (from, to) => [from, ...FOUNDATIONS, ...(USES[from] ?? [])].includes(to);
  expect(edgesOf(RUST).filter(([from, to]) => !isAllowed(topOf(from), topOf(to)))).toEqual([]);
});
