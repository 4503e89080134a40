import { fileURLToPath } from "node:url";
import { contentText, entriesOf, projectRoot } from "./pi.ts";

export const PRICED = { cost: { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 } };
export const WITH_HELPER = [fileURLToPath(new URL("pruning-helper.ts", import.meta.url)), projectRoot];
/** So that a command's output reaches the context as it was printed. */
export const UNCOMPACTED = { outputCompaction: { enabled: false } };

export const lines = (tag, count = 900) =>
  Array.from({ length: count }, (_, line) => `${tag} ${line} ${"-".repeat(36)}\n`).join("");
export const read = (path, id = path) => ({ tool: "read", args: { path }, id });
export const idle = (turns) => Array.from({ length: turns }, () => ({ tool: "read", args: { path: "tiny.txt" } }));
export const done = { text: "done" };

/** What a request shows as the result of a call. */
export const shown = (request, id) =>
  contentText(request.messages.find((message) => message.tool_call_id === id).content);

const partsOf = ({ tools, messages }) => [tools, ...messages].map((part) => JSON.stringify(part));

/** The indices of the requests that do not extend the one before, byte for byte. */
export const breaksIn = (requests) =>
  requests.flatMap((request, index) => {
    const parts = partsOf(request);
    return index && partsOf(requests[index - 1]).some((part, at) => part !== parts[at]) ? [index] : [];
  });

/** Reports usage as a prefix cache would, and adds up the cost in input tokens. */
export function meter() {
  let previous = [];
  const tokens = (parts) => Math.round(parts.join("").length / 4);
  const self = {
    cost: 0,
    usageOf(request) {
      const parts = partsOf(request);
      const changed = parts.findIndex((part, index) => part !== previous[index]);
      const [total, cached] = [tokens(parts), tokens(changed < 0 ? parts : parts.slice(0, changed))];
      previous = parts;
      self.cost += cached * 0.1 + (total - cached) * 1.25;
      const details = { cached_tokens: cached, cache_write_tokens: total - cached };
      return { prompt_tokens: total, completion_tokens: 1, total_tokens: total + 1, prompt_tokens_details: details };
    },
  };
  return self;
}

export const sessionFileOf = async (pi) => (await pi.send({ type: "get_state" })).data.sessionFile;
export const checkpointsIn = (sessionFile) =>
  entriesOf(sessionFile).flatMap((entry) => (entry.type === "compaction" && entry.details?.stow) || []);

export const ASKS = "[Checkpoint next";
export const note = (learnt, now = "Reading on.") => ({ tool: "history_note", args: { learnt, now } });
export const textOfRequest = (request) => request.messages.map(({ content }) => contentText(content)).join("\n");

/** Whether what the model has not answered yet asks for a note. */
export function isAsked({ messages }) {
  const unanswered = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
  return JSON.stringify(unanswered).includes(ASKS);
}

/** As Mistral's templates have it: the user's messages alternate with the replies that make no call. */
export function breaksAlternation({ messages }) {
  const turns = messages.filter(({ role, tool_calls }) => role === "user" || (role === "assistant" && !tool_calls));
  return turns.some(({ role }, index) => role !== (index % 2 ? "assistant" : "user"));
}
