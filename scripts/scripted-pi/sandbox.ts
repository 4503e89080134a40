// A throwaway home for pi, and the way to start it there.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const projectRoot = fileURLToPath(new URL("../..", import.meta.url));

const COMPILED = join(projectRoot, "target", "compiled-scripts");

export interface Sandbox {
  root: string;
  cwd: string;
  agentDir: string;
  sessionDir: string;
  /** Nothing else is inherited, so no key or proxy of the user's reaches pi. */
  env: Record<string, string | undefined>;
}

export function createSandbox(): Sandbox {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "pi-stow-")));
  const folder = (name: string): string => {
    mkdirSync(join(root, name));
    return join(root, name);
  };
  const [home, temp, agentDir] = [folder("home"), folder("tmp"), folder("agent")];
  // Compiling the extension and pi afresh would take most of each start. Both caches go by a file's content.
  mkdirSync(join(COMPILED, "jiti"), { recursive: true });
  symlinkSync(join(COMPILED, "jiti"), join(temp, "jiti"), "junction");
  const { PATH, SystemRoot, ProgramFiles } = process.env;
  const env = {
    ...{ PATH, SystemRoot, ProgramFiles, HOME: home, USERPROFILE: home, TMPDIR: temp, TEMP: temp },
    ...{ PI_CODING_AGENT_DIR: agentDir, PI_OFFLINE: "1", PI_SKIP_VERSION_CHECK: "1", PI_TELEMETRY: "0" },
    RTK_TELEMETRY_DISABLED: "1",
    NODE_COMPILE_CACHE: join(COMPILED, "node"),
  };
  return { root, cwd: folder("project"), agentDir, sessionDir: folder("sessions"), env };
}

/** Writes `content`, as JSON unless it is text, and returns the path. */
export function writeIn(folder: string, name: string, content: string | Uint8Array | object): string {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === "string" || content instanceof Uint8Array ? content : JSON.stringify(content));
  return path;
}

let node20: string | undefined;

/** The machine's Node 20 if it has one, since npm scripts run on the pinned newer one. */
export function oldestNode(): string {
  node20 ??= (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, process.platform === "win32" ? "node.exe" : "node"))
    .find((path) => existsSync(path) && execFileSync(path, ["--version"], { encoding: "utf8" }).startsWith("v20."));
  return node20 ?? process.execPath;
}

/** The runtime and script that start pi. */
export function piCommand(): [runtime: string, script: string] {
  const folder = join(projectRoot, "node_modules", "@earendil-works/pi-coding-agent");
  const manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8")) as { bin: { pi: string } };
  return [process.execPath, join(folder, manifest.bin.pi)];
}
