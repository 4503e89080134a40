// Plays a script through the real pi.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { type Request, type Script, type ScriptedModel, startModel } from "./model.ts";
import { piCommand, projectRoot, type Sandbox } from "./sandbox.ts";

export interface Launch extends Script {
  /** Replaces the Node that runs pi. */
  runtime?: string;
  /** The default is pi-stow alone. */
  extensions?: string[];
  /** A session file to resume in place. */
  session?: string;
  args?: string[];
  /** `undefined` unsets a variable. */
  env?: Record<string, string | undefined>;
  timeoutMs?: number;
}

export interface Run {
  results: string[];
  requests: Request[];
  sessionFile: string | undefined;
  stdout: string;
  stderr: string;
}

export function piArguments(sandbox: Sandbox, launch: Launch): [runtime: string, ...args: string[]] {
  const [runtime, script] = piCommand();
  return [
    launch.runtime ?? runtime,
    script,
    ...["--provider", "mock", "--model", launch.server?.id ?? "mock", "--session-dir", sandbox.sessionDir],
    ...(launch.session ? ["--session", launch.session] : []),
    ...(launch.extensions ?? [projectRoot]).flatMap((path) => ["-e", path]),
    ...(launch.args ?? []),
  ];
}

function spawnPi(sandbox: Sandbox, launch: Launch, mode: string[]): ChildProcessWithoutNullStreams {
  const [runtime, ...args] = piArguments(sandbox, launch);
  const [env, timeout] = [{ ...sandbox.env, ...launch.env }, launch.timeoutMs ?? 110_000];
  return spawn(runtime, [...args, ...mode], { cwd: sandbox.cwd, env, timeout, killSignal: "SIGKILL" });
}

export function newestSession({ sessionDir }: Sandbox): string | undefined {
  const sessions = readdirSync(sessionDir).filter((name) => name.endsWith(".jsonl"));
  const newest = sessions.sort().at(-1);
  return newest && join(sessionDir, newest);
}

/**
 * Runs pi in print mode, and rejects unless it exits cleanly with the whole script played.
 * `prompts` defaults to one, plus one for each literal `{ text }` step before the last step.
 */
export async function runPi(sandbox: Sandbox, launch: Launch & { prompts?: string[] }): Promise<Run> {
  const answers = (launch.steps ?? []).slice(0, -1).filter((step) => "text" in step);
  const prompts = launch.prompts ?? ["go", ...answers.map(() => "continue")];
  const model = await startModel(sandbox.agentDir, launch);
  try {
    const child = spawnPi(sandbox, launch, ["-p", ...prompts]);
    child.stdin.end(); // pi waits for an open stdin to end
    const [stdout, stderr, [code, signal]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, "close"),
    ]);
    if (model.errors.length) throw model.errors[0];
    if (code !== 0 || model.remaining.length) {
      throw new Error(`pi ended with ${code ?? signal}, ${model.remaining.length} steps unplayed\n${stderr}`);
    }
    const { results, requests } = model;
    return { results, requests, sessionFile: launch.session ?? newestSession(sandbox), stdout, stderr };
  } finally {
    model.close();
  }
}

export type RpcEvent = { type: string } & Record<string, unknown>;

export interface RpcPi {
  model: ScriptedModel;
  child: ChildProcessWithoutNullStreams;
  /** Everything that pi has printed. */
  events: RpcEvent[];
  /** Sends one of pi's RPC commands and waits for its response. */
  send(command: RpcEvent): Promise<RpcEvent>;
  /** Waits for an event at or after index `from`; by default, for a future one. */
  waitFor(matches: (event: RpcEvent) => boolean, from?: number): Promise<RpcEvent>;
  /** Sends a prompt and waits until the agent has finished. */
  prompt(message: string): Promise<void>;
  close(): Promise<void>;
}

/** Runs pi in RPC mode, for what print mode cannot do: compact, abort, fork, dialogs. */
export async function startRpcPi(sandbox: Sandbox, launch: Launch): Promise<RpcPi> {
  const model = await startModel(sandbox.agentDir, launch);
  const child = spawnPi(sandbox, launch, ["--mode", "rpc"]);
  const events: RpcEvent[] = [];
  const lines = createInterface(child.stdout).on(
    "line",
    (line) => line.startsWith("{") && events.push(JSON.parse(line)),
  );
  const ended = Promise.all([text(child.stderr), once(child, "close")]);

  const waitFor: RpcPi["waitFor"] = async (matches, from = events.length) => {
    for (let next = from; ; ) {
      const found = events.slice(next).find(matches);
      if (found) return found;
      next = events.length;
      const [stderr, exit] = await Promise.race([once(lines, "line"), ended]);
      if (exit && next === events.length) throw new Error(`pi ended early\n${stderr}`);
    }
  };
  const send: RpcPi["send"] = (command) => {
    const id = crypto.randomUUID();
    child.stdin.write(`${JSON.stringify({ ...command, id })}\n`);
    return waitFor((event) => event.type === "response" && event.id === id);
  };
  return {
    ...{ model, child, events, send, waitFor },
    async prompt(message) {
      const from = events.length;
      const response = await send({ type: "prompt", message });
      if (!response.success) throw new Error(`pi refused the prompt: ${response.error}`);
      await waitFor((event) => event.type === "agent_settled", from);
      if (model.errors.length) throw model.errors[0];
    },
    async close() {
      child.kill();
      await ended;
      model.close();
    },
  };
}
