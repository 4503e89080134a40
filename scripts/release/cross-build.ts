// npm run cross-build -- PLATFORM ...
// Builds with cargo-zigbuild into release/binaries. docs/releasing.md lists what it needs.
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { binaryName, TARGETS } from "../../lib/platform.cjs";
import { projectRoot } from "../scripted-pi/sandbox.ts";
import { BINDINGS, standardLibraryFor, targetDir } from "./cargo.ts";

const OLDEST_GLIBC = "2.17";
const OLDEST_MACOS = "11.0";

// The MSVC package does not link without the Windows SDK.
const targets = new Map(Object.entries(TARGETS).filter(([platform]) => !platform.startsWith("win32")));
const platforms = process.argv.slice(2);
if (!platforms.length || platforms.some((platform) => !targets.has(platform))) {
  console.error(`Name one or more of: ${[...targets.keys()].join(" ")}`);
  process.exit(2);
}

const out = join(projectRoot, "release", "binaries");
mkdirSync(out, { recursive: true });

for (const [platform, target] of [...targets].filter(([platform]) => platforms.includes(platform))) {
  const standardLibrary = standardLibraryFor(target);
  const env: NodeJS.ProcessEnv = { ...process.env, ...standardLibrary.env, MACOSX_DEPLOYMENT_TARGET: OLDEST_MACOS };
  const triple = platform.endsWith("-gnu") ? `${target}.${OLDEST_GLIBC}` : target;
  const args = [...BINDINGS.cargoArgs, "--release", "--target", triple, ...standardLibrary.args];
  // musl targets link statically by default, which rules out a shared library.
  if (platform.endsWith("-musl")) env.RUSTFLAGS = `${env.RUSTFLAGS ?? ""} -C target-feature=-crt-static`;
  const { error, status } = spawnSync("cargo-zigbuild", args, { cwd: projectRoot, env, stdio: "inherit" });
  if (status !== 0) {
    console.error(`${platform} was not built: ${error ? "cargo-zigbuild is not on PATH" : "cargo failed"}.`);
    process.exit(1);
  }
  const library = `lib${BINDINGS.library}.${platform.startsWith("darwin") ? "dylib" : "so"}`;
  copyFileSync(join(targetDir, target, "release", library), join(out, binaryName(platform)));
}
