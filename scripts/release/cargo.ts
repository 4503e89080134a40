// What the builds for other platforms share.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { projectRoot } from "../scripted-pi/sandbox.ts";

export const targetDir = resolve(projectRoot, process.env.CARGO_TARGET_DIR ?? "target");

/** How to build the addon, and its file's name without the platform's prefix and ending. */
export const BINDINGS = {
  cargoArgs: ["build", "--package", "pi-stow-napi", "--locked"],
  library: "pi_stow_napi",
};

/** What cargo needs to compile Rust's standard library from `rust-src`, unless the target's is installed. */
export function standardLibraryFor(target: string): { args: string[]; env: NodeJS.ProcessEnv } {
  const folder = execFileSync("rustc", ["--print", "target-libdir", "--target", target], { encoding: "utf8" }).trim();
  return existsSync(folder) ? { args: [], env: {} } : { args: ["-Zbuild-std"], env: { RUSTC_BOOTSTRAP: "1" } };
}
