// Asks the user's pi what it has loaded. Only pi knows which of its packages, folders and filters apply.
import spawn from "cross-spawn";

/** pi compiles its extensions on a first start, which on a busy machine takes a while. */
const TIMEOUT_MS = 60_000;

/** What the program printed. Throws what went wrong. */
export function outputOf(path: string, args: string[], input = ""): string {
  const env = { ...process.env, RTK_TELEMETRY_DISABLED: "1", PI_OFFLINE: "1" };
  // cross-spawn runs pi.cmd too, which is how npm installs pi on Windows.
  const { error, status, stdout, stderr } = spawn.sync(path, args, {
    encoding: "utf8",
    timeout: TIMEOUT_MS,
    env,
    input,
  });
  if (status === 0) return stdout || stderr;
  const cause = error?.message ?? /^.*error.*$/im.exec(stderr)?.[0] ?? `it exited with ${status}`;
  throw new Error(`${path} failed: ${cause.trim()}`);
}

interface RpcLine {
  method?: string;
  message?: string;
  data?: { commands?: { name: string; sourceInfo: { path: string } }[] };
}

/** What pi made of pi-stow as it started. */
export interface Loaded {
  /** pi-stow's entry file, if pi loads it. */
  entry: string | undefined;
  /** What pi-stow warned of as it started. */
  warnings: string[];
}

/** Starts pi offline, with no session, MCP server or model call. */
export function loadedBy(pi: string): Loaded {
  const printed = outputOf(pi, ["--mode", "rpc", "--no-session", "--no-mcp"], '{"type":"get_commands"}\n');
  const lines = printed.split("\n").flatMap((line): RpcLine[] => (line.startsWith("{") ? [JSON.parse(line)] : []));
  const commands = lines.flatMap(({ data }) => data?.commands ?? []);
  const notices = lines.flatMap(({ method, message = "" }) => (method === "notify" ? [message] : []));
  return {
    entry: commands.find(({ name }) => /^stow(:\d+)?$/.test(name))?.sourceInfo.path,
    warnings: notices.filter((notice) => notice.startsWith("pi-stow: ")),
  };
}
