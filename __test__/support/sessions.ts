import { join } from "node:path";

export const text = (value) => [{ type: "text", text: value }];
export const user = (content) => ({ role: "user", content });
export const assistant = (content, more = {}) => ({
  role: "assistant",
  content: typeof content === "string" ? text(content) : content,
  ...{ api: "openai-completions", provider: "mock", model: "mock", stopReason: "stop" },
  usage: { input: 1, output: 1, cacheRead: 0, cacheWrite: 0, totalTokens: 2, cost: { total: 0 } },
  ...more,
});
export const toolResult = (toolName, output) => ({
  role: "toolResult",
  toolCallId: "c",
  toolName,
  content: text(output),
});

/** Where pi keeps the sessions of a working directory, unless it was told otherwise. */
export const projectSessionDir = (agentDir, cwd) =>
  join(agentDir, "sessions", `--${cwd.replace(/^[/\\]/, "").replace(/[/\\:]/g, "-")}--`);

export const idOf = (index) => `e${String(index).padStart(7, "0")}`;

/**
 * A session as JSON Lines. Each item is a message, or an entry if it has a `type`; it follows the item before it
 * unless it names a `parentId`.
 */
export function sessionText(items, header = {}) {
  const { version = 3 } = header;
  let previous = null;
  const entries = items.map(({ id, parentId = previous, ...item }, index) => {
    previous = id ?? idOf(index);
    const links = version === 1 ? {} : { id: previous, parentId };
    const timestamp = new Date(Date.UTC(2026, 0, 1 + index)).toISOString();
    return { type: "message", ...links, timestamp, ...(item.type ? item : { message: item }) };
  });
  const first = {
    type: "session",
    version,
    id: "session-one",
    timestamp: "2026-01-01T00:00:00.000Z",
    cwd: "/project",
    ...header,
  };
  return `${[first, ...entries].map((entry) => JSON.stringify(entry)).join("\n")}\n`;
}

const jsonl = (records) => `${records.map((record) => JSON.stringify(record)).join("\n")}\n`;
const minute = (index) => new Date(Date.UTC(2026, 1, 1, 9, index)).toISOString();

/** A Claude Code session in which `prompt` leads to an edit of `notes.md`. */
export function claudeCodeText(prompt, cwd) {
  const usage = { input_tokens: 3, cache_read_input_tokens: 2_000, output_tokens: 9 };
  const reply = (id, block) => ({ role: "assistant", id, model: "claude-opus-4-6", content: [block], usage });
  const input = { file_path: `${cwd}/notes.md`, old_string: "a", new_string: "b" };
  const messages = [
    user(prompt),
    reply("m1", { type: "text", text: "Editing." }),
    reply("m1", { type: "tool_use", id: "t1", name: "Edit", input }),
    user([{ tool_use_id: "t1", type: "tool_result", content: "Updated." }]),
    reply("m2", { type: "text", text: "Done." }),
  ];
  const uuid = (index) => `c000000${index}-0000-4000-8000-000000000000`;
  const lines = messages.map((message, index) => ({
    ...{ parentUuid: index ? uuid(index - 1) : null, cwd, sessionId: "claude-one", type: message.role, message },
    ...{ uuid: uuid(index), timestamp: minute(index) },
  }));
  return jsonl([{ type: "permission-mode", sessionId: "claude-one" }, ...lines]);
}

/** The same in Codex's format. */
export function codexText(prompt, cwd) {
  const says = (role, said) => ["response_item", { type: "message", role, content: [{ text: said }] }];
  const input = "*** Begin Patch\n*** Update File: notes.md\n-a\n+b\n*** End Patch";
  const lines = [
    ["session_meta", { id: "codex-one", cwd }],
    ["turn_context", { model: "gpt-5.5" }],
    says("user", prompt),
    ["event_msg", { type: "user_message", message: prompt }],
    says("assistant", "Editing."),
    ["response_item", { type: "custom_tool_call", call_id: "t1", name: "apply_patch", input }],
    ["response_item", { type: "custom_tool_call_output", call_id: "t1", output: "Updated." }],
    says("assistant", "Done."),
  ];
  return jsonl(lines.map(([type, payload], index) => ({ timestamp: minute(10 + index), type, payload })));
}
