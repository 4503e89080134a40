// Anthropic's documented rules for the prompt cache and for preserved thinking. None was checked against the service.
import { createHash } from "node:crypto";

const LOOK_BACK_BLOCKS = 20;

interface Block {
  type?: string;
  signature?: string;
  cache_control?: object;
}
export interface Body {
  model: string;
  tools?: Block[];
  system?: string | Block[];
  messages: { role: string; content: string | Block[] }[];
  thinking?: { block_binding?: { prefix_mismatch_behavior?: string } };
}

/** What the model can read of a request. */
export interface Prompt {
  /** Each block but thinking, as JSON, on a line of its own. */
  text: string;
  /** The numbers of the requests whose thinking is there and valid. */
  thoughts: string[];
  invalidThoughts: number;
  tokens: number;
  /** What a new thought is bound to. */
  binding: string;
  prefixes: { hash: string; tokens: number; isBreakpoint: boolean }[];
}

export interface InputTokens {
  input: number;
  cacheRead: number;
  cacheWrite: number;
}

export const tokensOf = (text: string): number => Math.ceil(text.length / 4);
const chain = (hash: string, text: string): string => createHash("sha1").update(hash).update(text).digest("hex");
const blocksOf = (content: string | Block[] = []): Block[] =>
  typeof content === "string" ? [{ type: "text", text: content } as Block] : content;

export const signatureOf = (id: string, prompt: Prompt, tokens: number): string =>
  [id, prompt.thoughts.at(-1) ?? "", prompt.binding, tokens].join(":");

/** A thought is valid while all else before it is unchanged, and it follows the thought that it followed, or none. */
export function readPrompt({ tools = [], system, messages }: Body, isBound = true): Prompt {
  const parts: [string, Block[]][] = [
    ["tool", tools],
    ["system", blocksOf(system)],
    ...messages.map(({ role, content }): [string, Block[]] => [role, blocksOf(content)]),
  ];
  const prompt: Prompt = { text: "", thoughts: [], invalidThoughts: 0, tokens: 0, binding: "", prefixes: [] };
  for (const [role, blocks] of parts) {
    for (const { cache_control: mark, ...block } of blocks) {
      const text = JSON.stringify([role, block]);
      const [id = "", previous, binding, size] = block.signature?.split(":") ?? [];
      if (block.type !== "thinking") {
        prompt.binding = chain(prompt.binding, text);
        prompt.text += `${text}\n`;
        prompt.tokens += tokensOf(text);
      } else if (!isBound || (binding === prompt.binding && previous === (prompt.thoughts.at(-1) ?? previous))) {
        prompt.thoughts.push(id);
        prompt.tokens += Number(size);
      } else {
        prompt.invalidThoughts++;
        continue;
      }
      const hash = chain(prompt.prefixes.at(-1)?.hash ?? "", text);
      prompt.prefixes.push({ hash, tokens: prompt.tokens, isBreakpoint: mark !== undefined });
    }
  }
  return prompt;
}

/** A request finds only earlier writes, near its own breakpoints. */
export function useCache(cache: Set<string>, { prefixes, tokens }: Prompt): InputTokens {
  let [cacheRead, marked] = [0, 0];
  const breakpoints = [...prefixes.entries()].filter(([, prefix]) => prefix.isBreakpoint);
  for (const [at, breakpoint] of breakpoints) {
    const hit = prefixes.slice(Math.max(0, at + 1 - LOOK_BACK_BLOCKS), at + 1).findLast(({ hash }) => cache.has(hash));
    [cacheRead, marked] = [Math.max(cacheRead, hit?.tokens ?? 0), breakpoint.tokens];
  }
  for (const [, { hash }] of breakpoints) cache.add(hash);
  return { cacheRead, cacheWrite: marked - cacheRead, input: tokens - marked };
}

/** Most other providers keep any unchanged start, and charge nothing extra for the write. */
export function usePrefixCache(cache: Set<string>, { prefixes, tokens }: Prompt): InputTokens {
  const cacheRead = prefixes.findLast(({ hash }) => cache.has(hash))?.tokens ?? 0;
  for (const { hash } of prefixes) cache.add(hash);
  return { cacheRead, cacheWrite: 0, input: tokens - cacheRead };
}
