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
