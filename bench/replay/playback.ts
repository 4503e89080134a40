// A pi extension that stands in for the tools with recorded results, and moves pi's clock over recorded pauses.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { afterPause, type CachingModel } from "./pauses.ts";

export interface Playback {
  /** By the call's id. */
  results: Record<string, { tool: string; text: string; isError?: boolean }>;
  /** A folder with a file for each call that the recording lacks, named by its id. */
  extraResults: string;
  /** The milliseconds before each prompt. */
  pauses: number[];
  model: CachingModel;
}

function lastPromptTokens({ sessionManager }: ExtensionContext): number {
  for (const entry of sessionManager.getBranch().reverse()) {
    if (entry.type !== "message" || entry.message.role !== "assistant") continue;
    const { input, cacheRead, cacheWrite } = entry.message.usage;
    return input + cacheRead + cacheWrite;
  }
  return 0;
}

export default function playback(pi: ExtensionAPI): void {
  const { results, extraResults, pauses, model }: Playback = JSON.parse(
    readFileSync(process.env.PLAYBACK ?? "", "utf8"),
  );
  for (const name of new Set(["read", "grep", ...Object.values(results).map(({ tool }) => tool)])) {
    pi.registerTool({
      name,
      label: name,
      description: name,
      parameters: Type.Object({}, { additionalProperties: true }),
      async execute(id) {
        const { text, isError } = results[id] ?? { text: readFileSync(join(extraResults, id), "utf8") };
        if (isError) throw new Error(text);
        return { content: [{ type: "text", text }], details: undefined };
      },
    });
  }

  const RealDate = Date;
  let skippedMs = 0;
  const now = (): number => RealDate.now() + skippedMs;
  globalThis.Date = new Proxy(RealDate, {
    construct: (target, args) => Reflect.construct(target, args.length ? args : [now()]),
    get: (target, key) => (key === "now" ? now : Reflect.get(target, key)),
  });
  pi.on("input", (_event, ctx) => {
    const pauseMs = pauses.shift() ?? 0;
    const { refreshes, isCold } = afterPause(model, pauseMs, lastPromptTokens(ctx));
    // No refresh is really sent, so a pause that they cover must not show.
    if (isCold || !refreshes) skippedMs += pauseMs;
  });
}
