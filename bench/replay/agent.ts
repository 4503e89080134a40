// Plays a recording through the real pi, as an agent would that has only its context to go by. Its notes and further
// requests are those of the report's agent.
import { fileURLToPath } from "node:url";
import { loadAddon } from "../../lib/addon.cjs";
import { type ClaudeReply, claude, ENDPOINTS, type Endpoint } from "../../scripts/scripted-pi/claude.ts";
import type { Prompt } from "../../scripts/scripted-pi/claude-rules.ts";
import { runPi } from "../../scripts/scripted-pi/run.ts";
import { projectRoot, type Sandbox, writeIn } from "../../scripts/scripted-pi/sandbox.ts";
import { linesOf } from "../data.ts";
import { sum } from "../measure.ts";
import { afterPause } from "./pauses.ts";
import { PROMPT_MARK, type RecordedReply, type Replay } from "./script.ts";

/** Neither Moonshot nor DeepSeek promises a lifetime for these models, so theirs are assumed. */
const CACHE_MINUTES: Record<Endpoint, number> = { direct: 5, gateway: 5, kimi: 60, deepseek: 360 };
/** In a context this large, losing the reasoning is the lesser harm. */
const CROWDED_TOKENS = 120_000;
const SHORT_PROMPT_CHARS = 2_000;
/** About 2,000 tokens. */
const SUMMARY = "Summary. ".repeat(888);
const ASKS_FOR_NOTE = "[Checkpoint next";
/** A checkpoint at a prompt waits for the first result, and may cost the reasoning of so many turns. */
const FIRST_TURNS = 2;
const RUN_TIMEOUT_MS = 1_800_000;
/** A closed port on loopback. */
const NOWHERE = "http://127.0.0.1:9";

export interface Outcome {
  /** The whole bill, warming included. */
  dollars: number;
  peakTokens: number;
  /** Further requests, to read or look something up again. */
  detours: number;
  notes: number;
  /** Those that took a request of their own. */
  noteRequests: number;
  checkpoints: number;
  /** Times that the model lost its reasoning in mid-task. */
  breaks: number;
  refusals: number;
  promptsLost: number;
  /** For each recorded reply, the old texts and names that it uses and had in view. */
  seen: string[][];
  sessionFile: string | undefined;
}

/** As it stands inside a JSON string. */
const escaped = (text: string): string => JSON.stringify(text).slice(1, -1);

class Agent {
  readonly counts = { peakTokens: 0, detours: 0, notes: 0, noteRequests: 0, breaks: 0 };
  readonly seen: string[][] = [];
  warmingDollars = 0;
  last = { tokens: 0, text: "", prompt: -1 };
  /** The latest thought in the current task. */
  #thought: string | undefined;
  #extraCalls = 0;
  readonly #model = new (loadAddon().ReplayedAgent)();
  readonly #replay: Replay;
  readonly #endpoint: Endpoint;
  readonly #plain: Outcome | undefined;
  readonly #folder: string;

  constructor(replay: Replay, endpoint: Endpoint, plain: Outcome | undefined, folder: string) {
    this.#folder = folder;
    this.#replay = replay;
    this.#endpoint = endpoint;
    this.#plain = plain;
  }

  answer(request: Prompt, id: string): ClaudeReply {
    const turn = this.seen.length;
    const reply = this.#replay.replies[turn];
    if (!reply) return { text: "Done." };
    const isCold = reply.prompt !== this.last.prompt && this.#pause(reply.prompt);
    this.#followThought(reply, request);
    this.last = { tokens: request.tokens, text: request.text, prompt: reply.prompt };
    this.counts.peakTokens = Math.max(this.counts.peakTokens, request.tokens);
    const unanswered = request.text.slice(request.text.lastIndexOf('\n["assistant"') + 1);
    const isInView = (text: string): boolean => request.text.includes(escaped(text));
    const lost = (this.#plain?.seen[turn] ?? []).filter((text) => !isInView(text));
    const resultOf = (callId: string): string => this.#replay.results[callId]?.text ?? "";
    const recorded = { text: reply.text, calls: reply.calls.map((call) => ({ ...call, result: resultOf(call.id) })) };
    const answer = this.#model.answer(recorded, unanswered.includes(ASKS_FOR_NOTE), lost);
    const calls = answer.calls.map(({ tool, args, result }) => ({ id: this.#prepare(result), tool, args }));
    const notes = calls.filter(({ tool }) => tool === "history_note").length;
    this.counts.notes += notes;
    if (!answer.givesReply) {
      this.counts[calls.length > notes ? "detours" : "noteRequests"]++;
      return { calls, isCold };
    }
    this.seen.push(this.#model.needs(recorded).filter(isInView));
    if (reply.thinkingTokens) this.#thought = id;
    return { ...reply, calls: [...calls, ...reply.calls], isCold };
  }

  /** Leaves the result of a call that the recording lacks where the stand-in tools find it. Returns the call's id. */
  #prepare(result: string): string {
    const id = `extra_${this.#extraCalls++}`;
    writeIn(this.#folder, id, result);
    return id;
  }

  /** Pays for the warming before a prompt. Returns whether the cache is cold. */
  #pause(prompt: number): boolean {
    const model = cachingModel(this.#endpoint);
    const { refreshes, isCold } = afterPause(model, this.#replay.pauses[prompt] ?? 0, this.last.tokens);
    this.warmingDollars += (refreshes * this.last.tokens * model.cost.cacheRead) / 1e6;
    return isCold;
  }

  #followThought(reply: RecordedReply, { thoughts }: Prompt): void {
    const isMidTask = reply.prompt === this.last.prompt;
    const isLost = this.#thought !== undefined && !thoughts.includes(this.#thought);
    const isBound = ENDPOINTS[this.#endpoint].id.includes("claude");
    const isUnderWay = this.#replay.replies[this.seen.length - FIRST_TURNS - 1]?.prompt === reply.prompt;
    if (isBound && isUnderWay && isLost && this.last.tokens < CROWDED_TOKENS) this.counts.breaks++;
    if (isLost || !isMidTask) this.#thought = undefined;
  }
}

const cachingModel = (endpoint: Endpoint) => ({ ...ENDPOINTS[endpoint], cacheMinutes: CACHE_MINUTES[endpoint] });

/** With `plain`, the outcome without pi-stow, this is the run with it. */
export async function play(sandbox: Sandbox, replay: Replay, endpoint: Endpoint, plain?: Outcome): Promise<Outcome> {
  const agent = new Agent(replay, endpoint, plain, sandbox.root);
  const server = claude(endpoint, { next: (request, id) => agent.answer(request, id) });
  const playback = {
    results: replay.results,
    extraResults: sandbox.root,
    pauses: replay.pauses,
    model: cachingModel(endpoint),
  };
  const web = { exaBaseUrl: NOWHERE, exaKeylessUrl: NOWHERE, context7BaseUrl: NOWHERE };
  writeIn(sandbox.agentDir, "settings.json", { cacheWarming: "off" });
  writeIn(sandbox.agentDir, "stow/config.json", { web });
  const run = await runPi(sandbox, {
    prompts: replay.prompts,
    extensions: [fileURLToPath(new URL("playback.ts", import.meta.url)), ...(plain ? [projectRoot] : [])],
    env: { PLAYBACK: writeIn(sandbox.root, "playback.json", playback) },
    keepRequests: false,
    timeoutMs: RUN_TIMEOUT_MS,
    server,
    sideReply: () => SUMMARY,
  }).catch((error: unknown) => {
    if (!server.refusals) throw error;
  });
  if (!server.refusals && agent.seen.length < replay.replies.length) {
    throw new Error(`Only ${agent.seen.length} of ${replay.replies.length} replies were played.`);
  }
  const asked = replay.prompts.filter((text) => text.length <= SHORT_PROMPT_CHARS);
  return {
    ...agent.counts,
    checkpoints: run?.sessionFile
      ? linesOf<{ type: string }>(run.sessionFile).filter(({ type }) => type === "compaction").length
      : 0,
    dollars: sum(Object.values(server.dollars)) + agent.warmingDollars,
    refusals: server.refusals,
    promptsLost: asked.filter((text) => !agent.last.text.includes(escaped(text.slice(PROMPT_MARK.length)))).length,
    seen: agent.seen,
    sessionFile: run?.sessionFile,
  };
}
