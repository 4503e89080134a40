import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { currentPlatform, TARGETS } from "../../lib/platform.cjs";
import { oldestNode, writeIn } from "../../scripts/scripted-pi/sandbox.ts";
import { bash, projectRoot, sandbox } from "../support/pi.ts";
import {
  exec,
  expectWorkingInPi,
  freePort,
  outsideNpm,
  pathWithoutRust,
  piInstall,
  serve,
  smoke,
  tools,
} from "./support.ts";

const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));
let npmrc: string;

/** Knows only the loopback registry, and has no Rust. */
const userEnv = (box, more = {}) => ({ ...box.env, PATH: pathWithoutRust, npm_config_userconfig: npmrc, ...more });

beforeAll(async () => {
  const folder = mkdtempSync(join(tmpdir(), "pi-stow-registry-"));
  const host = `127.0.0.1:${await freePort()}`;
  const packages = { "**": { access: "$all", publish: "$all" } };
  const config = writeIn(folder, "config.yaml", { storage: "storage", max_body_size: "100mb", uplinks: {}, packages });
  const verdaccio = [join(tools, "verdaccio/bin/verdaccio"), "--config", config, "--listen", host];
  const stop = await serve(process.execPath, verdaccio, () => fetch(`http://${host}/-/ping`));
  npmrc = writeIn(
    folder,
    "npmrc",
    `registry=http://${host}/\n//${host}/:_authToken=none\naudit=false\nupdate-notifier=false\n`,
  );

  const out = join(folder, "release");
  await exec(process.execPath, ["scripts/release/stage.ts", "--out", out], { cwd: projectRoot, env: outsideNpm });
  // The registry has no uplink, so it gets our dependencies from node_modules.
  const dependencies = Object.entries(readJson(projectRoot, "package-lock.json").packages)
    .filter(
      ([path, { dev, devOptional, peer, link }]) =>
        path.startsWith("node_modules/") && !(dev || devOptional || peer || link),
    )
    .map(([path]) => {
      const { scripts, publishConfig, devEngines, ...manifest } = readJson(projectRoot, path, "package.json");
      cpSync(join(projectRoot, path), join(folder, path), { recursive: true });
      writeIn(join(folder, path), "package.json", manifest);
      return join(folder, path);
    });
  const env = { PATH: process.env.PATH, HOME: folder, npm_config_userconfig: npmrc };
  for (const item of [...dependencies, ...readdirSync(out).map((name) => join(out, name))]) {
    await exec("npm", ["publish", item], { cwd: folder, env });
  }
  return () => {
    stop();
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  };
});

async function projectWithStow(...flags) {
  const box = sandbox();
  box.write("package.json", { name: "users-project", private: true, type: "module" });
  await exec("npm", ["install", "pi-stow", ...flags], { cwd: box.cwd, env: userEnv(box) });
  return { box, installed: join(box.cwd, "node_modules/pi-stow") };
}

test("pi installs npm:pi-stow without Rust", async () => {
  const box = sandbox();
  const env = userEnv(box);
  await piInstall(box, "npm:pi-stow", env);
  await expectWorkingInPi(box, { env });
});

test("the root package has no binary and no install step, and lists every platform", async () => {
  const { installed } = await projectWithStow();
  const manifest = readJson(installed, "package.json");
  expect(manifest.scripts).toBeUndefined();
  expect(Object.keys(manifest.optionalDependencies)).toEqual(
    Object.keys(TARGETS).map((platform) => `pi-stow-${platform}`),
  );
  expect(readdirSync(installed, { recursive: true }).filter((path) => path.endsWith(".node"))).toEqual([]);
});

test("ESM and CommonJS scripts, their types, the CLI and a vitest suite work on the installed package", async () => {
  const { box } = await projectWithStow();
  const options = { cwd: box.cwd, env: userEnv(box) };
  const use = `const { text } = await compact({ text: "waiting\\n".repeat(300) });
    const { hits } = await searchHistory({ paths: ["session.jsonl"], query: "ledgers" });
    const works = text.includes("history_get") && hits[0]?.entryId === "a1";`;
  box.write(
    "session.jsonl",
    `{"type":"session"}\n{"type":"message","id":"a1","message":{"role":"user","content":"ledger"}}`,
  );
  const esm = `import { compact, searchHistory } from "pi-stow"; ${use} console.log(works)`;
  box.write("script.mjs", esm);
  box.write(
    "script.cjs",
    `const { compact, searchHistory } = require("pi-stow"); (async () => { ${use} console.log(works) })()`,
  );
  for (const script of ["script.mjs", "script.cjs"]) expect(await exec(oldestNode(), [script], options)).toBe("true\n");
  expect(await exec(oldestNode(), [smoke], options)).toContain("works");
  expect(await exec("node_modules/.bin/pi-stow", ["search", "ledgers", "-p", "session.jsonl"], options)).toContain(
    "a1 user",
  );

  box.write(
    "typed.mts",
    `${esm}\n// @ts-expect-error: no such scope\nsearchHistory({ paths: [], query: "", scope: "world" });`,
  );
  await exec(
    join(projectRoot, "node_modules/.bin/tsc"),
    ["--strict", "--noEmit", "--module", "nodenext", "typed.mts"],
    options,
  );

  for (const name of ["one", "two", "three"]) {
    box.write(
      `${name}.test.js`,
      `import { compact, searchHistory } from "pi-stow"; test("it", async () => { ${use} expect(works).toBe(true) })`,
    );
  }
  for (const pool of ["threads", "forks"]) {
    const args = [
      join(projectRoot, "node_modules/vitest/vitest.mjs"),
      "run",
      "--globals",
      "--pool",
      pool,
      "--no-color",
    ];
    expect(await exec(process.execPath, args, options)).toContain("3 passed");
  }
});

test("pi under Bun loads the installed package", async () => {
  const { box, installed } = await projectWithStow();
  const builds = readdirSync(join(tools, "@oven"))
    .sort()
    .map((name) => join(tools, "@oven", name, "bin/bun"));
  await expectWorkingInPi(box, { runtime: builds.find(existsSync), extensions: [installed] });
});

test("without the platform package, pi starts with one message that names the platform and the fix", async () => {
  const { box, installed } = await projectWithStow("--omit=optional");
  const { results, stderr } = await box.run({ extensions: [installed], steps: [bash("echo fine")] });
  expect(results).toEqual(["fine\n"]);
  expect(stderr.trim().split("\n")).toEqual([expect.stringMatching(`${currentPlatform()}.*optional dependencies`)]);
});

test("pi -e loads the checkout", () => expectWorkingInPi(sandbox(), { extensions: [projectRoot] }));
