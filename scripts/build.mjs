// Builds the addon with plain cargo, since pi installs no devDependencies. `--dev` skips optimisation.
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createJiti } from "jiti";
import { binaryName, currentPlatform } from "../lib/platform.cjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const profile = process.argv.includes("--dev") ? "dev" : "release";
const typeDefDir = join(root, "target", "addon-types", profile);

/** @returns {string} The path of the library. */
function compile() {
  mkdirSync(typeDefDir, { recursive: true });
  const args = ["build", "--package", "pi-stow-napi", "--locked", "--profile", profile];
  const cargo = spawnSync("cargo", [...args, "--message-format", "json-render-diagnostics"], {
    cwd: root,
    env: { ...process.env, NAPI_TYPE_DEF_TMP_FOLDER: typeDefDir },
    stdio: ["ignore", "pipe", "inherit"],
    encoding: "utf8",
    maxBuffer: 1 << 28,
  });
  if (cargo.error) fail(`cargo did not start (${cargo.error.message}). Install Rust, or use the prebuilt npm package.`);
  if (cargo.status !== 0) fail("cargo failed.");
  const messages = cargo.stdout.split("\n").filter((line) => line.startsWith("{"));
  /** @type {string[]} */
  const files = messages.map((line) => JSON.parse(line)).findLast((message) => message.filenames).filenames;
  return files.find((file) => /\.(so|dylib|dll)$/.test(file)) ?? fail("cargo built no library.");
}

/**
 * Writes the core's table of agents for code that has to work without the addon, such as the CLI's help.
 * @param {string} binary
 * @returns {string} The declaration of their names' type.
 */
function writeAgents(binary) {
  /** @type {{ name: string, title: string }[]} */
  const agents = createRequire(import.meta.url)(binary).knownAgents();
  const titles = Object.fromEntries(agents.map(({ name, title }) => [name, title]));
  const source = `// Generated from src/session/formats/mod.rs by npm run build. Do not edit.
// biome-ignore-all format: generated
"use strict";

exports.AGENT_TITLES = ${JSON.stringify(titles, null, 2)};
`;
  writeFileSync(join(root, "lib", "agents.cjs"), source);
  return `export type Agent = ${agents.map(({ name }) => JSON.stringify(name)).join(" | ")}\n`;
}

/**
 * @param {string} cause
 * @returns {never}
 */
function fail(cause) {
  console.error(`pi-stow could not be built: ${cause}`);
  process.exit(1);
}

// An install from git has no devDependencies. It uses the committed schemas, and pi needs no types.
const napiCli = await import("@napi-rs/cli").catch(() => undefined);
// First, since the core crate includes the settings' JSON Schema.
if (napiCli) await createJiti(import.meta.url).import("./build-schemas.ts");

// Writing over a library that a running pi has loaded would crash that pi.
const binary = join(root, binaryName(currentPlatform()));
copyFileSync(compile(), `${binary}.new.node`);
renameSync(`${binary}.new.node`, binary);

if (napiCli) {
  const { dts } = await napiCli.generateTypeDef({ typeDefDir, cwd: root, constEnum: false });
  writeFileSync(join(root, "lib", "native.d.ts"), `${dts}\n${writeAgents(binary)}`);
}
