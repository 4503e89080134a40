// What the parts of one web tool call share.
import type { AgentToolResult, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { WebSource } from "../../lib/native.js";
import type { Runtime } from "../runtime.ts";
import type { Settings } from "../settings/schema.ts";
import type { Summary } from "../tool-kit.ts";
import type { Keys } from "./keys.ts";

export type Result = AgentToolResult<Summary>;

/** All that retrieval needs, so it runs without pi. */
export interface Retrieval {
  settings: Settings["web"];
  keys: Keys;
  signal: AbortSignal;
}

export interface Call extends Retrieval {
  runtime: Runtime;
  ctx: ExtensionContext;
  progress(text: string): void;
}

export interface Found {
  sources: WebSource[];
  /** Shown before the brief: failures, a clone's path, the library that was chosen. */
  notes: string[];
}

export const causeOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Another party's message, short and on one line. */
export function quoted(text: unknown, chars = 200): string {
  const line = String(text ?? "").replace(/[\s\p{Cc}]+/gu, " ");
  const kept = Array.from(line.trim().slice(0, 2 * chars + 1));
  return kept.length > chars ? `${kept.slice(0, chars).join("")}…` : kept.join("");
}
