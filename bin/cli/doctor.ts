import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { addonPath, loadAddon } from "../../lib/addon.cjs";
import { stowPaths } from "../../lib/paths.cjs";
import { currentPlatform } from "../../lib/platform.cjs";
import { findPi, findProgram, findRtk } from "../../lib/programs.ts";
import { usualSessions } from "../../lib/sessions.cjs";
import { loadSettings } from "../../lib/settings/file.ts";
import { type Command, parse } from "./command.ts";
import { type Loaded, loadedBy, outputOf } from "./pi-probe.ts";
import { harmless, printJson, printText, style } from "./terminal.ts";

/** Something is not there, and the CLI and the API work without it. */
class Missing extends Error {}

type Status = "ok" | "missing" | "failed";

const MARKS: Record<Status, string> = { ok: style.good("ok  "), missing: style.dim("none"), failed: style.bad("FAIL") };

/** Returns `found`, or ends the check with `otherwise`. */
function needed<Found>(found: Found | undefined, otherwise: string): Found {
  if (!found) throw new Missing(otherwise);
  return found;
}

const versionOf = (path: string): string => `${outputOf(path, ["--version"]).trim().split(/\r?\n/)[0]}, ${path}`;

/** Two checks share one start of pi. */
let loaded: Loaded | undefined;

function loadedByPi(): Loaded {
  loaded ??= loadedBy(needed(findPi(), "not checked, as there is no pi"));
  return loaded;
}

/** Each returns what it found, or throws what is wrong or {@link Missing}. */
const CHECKS: Record<string, () => string | Promise<string>> = {
  addon() {
    loadAddon().redact("");
    return `${currentPlatform()}, Node ${process.versions.node}, ${addonPath()}`;
  },
  settings() {
    const { problems, source, unknownKeys } = loadSettings(stowPaths());
    if (problems.length) throw new Error(problems.join(" "));
    return `${source ?? "the defaults"}${unknownKeys.length ? `; ignoring ${unknownKeys.join(", ")}` : ""}`;
  },
  async store() {
    const { state, store: dir } = stowPaths();
    mkdirSync(state, { recursive: true, mode: 0o700 });
    const probe = mkdtempSync(join(existsSync(dir) ? dir : state, "doctor-"));
    try {
      writeFileSync(join(probe, "writable"), "yes");
    } finally {
      rmSync(probe, { recursive: true });
    }
    const { originals, bytes } = await loadAddon().storeUsage({ dir });
    const cap = loadSettings(stowPaths()).settings.store.maxMegabytes;
    return `${originals} originals, ${(bytes / 1e6).toFixed(1)} of ${cap} MB, ${dir}`;
  },
  pi: () => versionOf(needed(findPi(), "not on the PATH; the extension needs it, and the CLI does not")),
  extension: () => `pi loads ${needed(loadedByPi().entry, "pi does not load pi-stow. Add it with pi install.")}`,
  // The extension checks pi's internals as it starts, and warns of what is off.
  "start-up"() {
    const { entry, warnings } = loadedByPi();
    needed(entry, "not checked, as pi does not load pi-stow");
    if (warnings.length) throw new Error(warnings.join(" "));
    const { enabled, pruning } = loadSettings(stowPaths()).settings;
    needed(enabled, "pi-stow is switched off. Switch it on with /stow set enabled true");
    needed(pruning.enabled, "pi's internals were not checked, as the settings switch pruning off");
    return "no warnings: pi has the internals that pi-stow relies on";
  },
  sessions: () => needed(usualSessions({ allProjects: false }).paths.join(", "), "pi has none for this folder"),
  rtk: () => versionOf(needed(findRtk(stowPaths().agentDir), "not installed; it is optional")),
  git: () =>
    versionOf(
      needed(
        findProgram(["git", "git.exe"]),
        "not installed; GitHub URLs need it, and so does a checkpoint's word on the repository",
      ),
    ),
};

async function outcomeOf(check: () => string | Promise<string>): Promise<{ status: Status; detail: string }> {
  try {
    return { status: "ok", detail: await check() };
  } catch (error) {
    return { status: error instanceof Missing ? "missing" : "failed", detail: (error as Error).message };
  }
}

export const doctorCommand: Command = {
  help: `Check the installation

Usage: pi-stow doctor [--json]

Checks the addon, the settings, the store, pi and the optional programs. To see whether pi loads
pi-stow, it starts pi once, offline and with your extensions.
Exits with 1 if something is broken (FAIL), but not if it is only absent (none).`,

  async run(args) {
    const { values } = parse(args, { json: { type: "boolean" } });
    const checks = [];
    for (const [name, check] of Object.entries(CHECKS)) {
      const { status, detail } = await outcomeOf(check);
      checks.push({ name, ok: status === "ok", status, detail });
      if (!values.json) printText(`${MARKS[status]} ${name.padEnd(10)}${harmless(detail)}`);
    }
    if (values.json) printJson(checks);
    return checks.some(({ status }) => status === "failed") ? 1 : 0;
  },
};
