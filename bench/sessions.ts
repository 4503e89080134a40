// Large sessions for the scan benchmark: real messages repeated, or this project's source dressed as tool results.
import { appendFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { projectRoot } from "../scripts/scripted-pi/sandbox.ts";

export const NEEDLE_ID = "needle00";
const NEEDLE = "We settled on the Quillfeather ledger for the theme selector border color";

function recordedMessages(folder: string): object[] {
  const files = readdirSync(folder).filter((name) => name.endsWith(".jsonl"));
  const lines = files.flatMap((name) => readFileSync(join(folder, name), "utf8").trim().split("\n"));
  return lines.flatMap((line) => {
    try {
      return (JSON.parse(line) as { message?: object }).message ?? [];
    } catch {
      return []; // real sessions have malformed lines
    }
  });
}

function sourceMessages(): object[] {
  const files = ["extensions", "src"].flatMap((folder) =>
    readdirSync(join(projectRoot, folder), { recursive: true, encoding: "utf8" }).map((name) => join(folder, name)),
  );
  return files
    .filter((path) => /\.(ts|rs)$/.test(path))
    .flatMap((path) => [
      { role: "assistant", content: [{ type: "toolCall", id: "call", name: "read", arguments: { path } }] },
      {
        role: "toolResult",
        toolName: "read",
        content: [{ type: "text", text: readFileSync(join(projectRoot, path), "utf8") }],
      },
    ]);
}

/** Writes one branch of about `megabytes`, with the needle near its middle. */
export function writeSession(path: string, megabytes: number, recordings: string | undefined): string {
  const messages = (recordings ? recordedMessages(recordings) : sourceMessages()).map((message) =>
    JSON.stringify(message),
  );
  let [count, parent] = [0, "null"];
  const entry = (message: string, id = (count++).toString(16).padStart(8, "0")): string => {
    const line = `{"type":"message","id":"${id}","parentId":${parent},"timestamp":"2026-01-01T00:00:00.000Z","message":${message}}\n`;
    parent = `"${id}"`;
    return line;
  };
  writeFileSync(path, `${JSON.stringify({ type: "session", version: 3, id: "bench", cwd: "/project" })}\n`);
  const copies = Math.max(
    1,
    Math.round((megabytes * 1e6) / Buffer.byteLength(messages.map((message) => entry(message)).join(""))),
  );
  parent = "null";
  for (let copy = 0; copy < copies; copy++) {
    if (copy === copies >> 1) appendFileSync(path, entry(JSON.stringify({ role: "user", content: NEEDLE }), NEEDLE_ID));
    appendFileSync(path, messages.map((message) => entry(message)).join(""));
  }
  return path;
}
