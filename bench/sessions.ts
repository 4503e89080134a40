// Large sessions for the scan benchmark: real messages repeated, or this project's source dressed as tool results.
import { appendFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { projectRoot } from "../scripts/scripted-pi/sandbox.ts";

export const NEEDLE_ID = "needle00";
const NEEDLE = JSON.stringify({
  role: "user",
  content: "We settled on the Quillfeather ledger for the theme selector border color",
});
const TIME = "2026-01-01T00:00:00.000Z";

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

/** About `megabytes` of messages, as rounds that each hold all of them. The middle round starts with the needle. */
function roundsOf(megabytes: number, recordings: string | undefined): string[][] {
  const messages = (recordings ? recordedMessages(recordings) : sourceMessages()).map((message) =>
    JSON.stringify(message),
  );
  const count = Math.max(1, Math.round((megabytes * 1e6) / Buffer.byteLength(entriesOf(messages, 0, true))));
  return Array.from({ length: count }, (_, round) => (round === count >> 1 ? [NEEDLE, ...messages] : messages));
}

/** One chain of entries, whose ids count on from `first`. */
function entriesOf(messages: string[], first: number, isRoot: boolean): string {
  const idAt = (index: number): string =>
    messages[index] === NEEDLE ? NEEDLE_ID : (first + index).toString(16).padStart(8, "0");
  const lines = messages.map((message, index) => {
    const parent = isRoot && index === 0 ? "null" : `"${idAt(index - 1)}"`;
    return `{"type":"message","id":"${idAt(index)}","parentId":${parent},"timestamp":"${TIME}","message":${message}}\n`;
  });
  return lines.join("");
}

const headerOf = (id: string): string => `${JSON.stringify({ type: "session", version: 3, id, cwd: "/project" })}\n`;

/** Writes one branch of about `megabytes`, with the needle near its middle. */
export function writeSession(path: string, megabytes: number, recordings: string | undefined): string {
  writeFileSync(path, headerOf("bench"));
  let first = 0;
  for (const messages of roundsOf(megabytes, recordings)) {
    appendFileSync(path, entriesOf(messages, first, first === 0));
    first += messages.length;
  }
  return path;
}

/** Writes the same as a folder of sessions, as a real history is. */
export function writeSessions(folder: string, megabytes: number, recordings: string | undefined): string {
  mkdirSync(folder);
  let first = 0;
  for (const messages of roundsOf(megabytes, recordings)) {
    writeFileSync(join(folder, `${first}.jsonl`), headerOf(`bench-${first}`) + entriesOf(messages, first, true));
    first += messages.length;
  }
  return folder;
}
