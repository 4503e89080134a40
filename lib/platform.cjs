"use strict";

const { readFileSync } = require("node:fs");

/** The Rust target of each prebuilt package, by the suffix of its name. */
const TARGETS = {
  "linux-x64-gnu": "x86_64-unknown-linux-gnu",
  "linux-x64-musl": "x86_64-unknown-linux-musl",
  "linux-arm64-gnu": "aarch64-unknown-linux-gnu",
  "linux-arm64-musl": "aarch64-unknown-linux-musl",
  "darwin-arm64": "aarch64-apple-darwin",
  "darwin-x64": "x86_64-apple-darwin",
  "win32-x64-msvc": "x86_64-pc-windows-msvc",
};

/** @returns {boolean} */
function runsOnMusl() {
  try {
    // Far quicker than process.report, and true of this process rather than of the machine.
    return /\/(ld-musl-|libc\.musl-|[\w-]+-linux-musl\/libc\.so)/.test(readFileSync("/proc/self/maps", "latin1"));
  } catch {
    const report = /** @type {{ header?: { glibcVersionRuntime?: string } }} */ (process.report.getReport());
    return !report.header?.glibcVersionRuntime;
  }
}

/** @returns {string} This process's platform, such as `linux-x64-gnu`. */
function currentPlatform() {
  const base = `${process.platform}-${process.arch}`;
  if (process.platform === "linux") return `${base}-${runsOnMusl() ? "musl" : "gnu"}`;
  return process.platform === "win32" ? `${base}-msvc` : base;
}

/** @param {string} platform */
const binaryName = (platform) => `pi-stow.${platform}.node`;

module.exports = { TARGETS, binaryName, currentPlatform };
