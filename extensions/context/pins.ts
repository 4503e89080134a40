// /stow pin and /stow unpin. A pin is a session entry, so it belongs to its branch and survives a resume.
import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { ListedPin, Pin } from "../../lib/native.js";
import { expandHome } from "../../lib/paths.cjs";
import { withTranscript } from "../follower.ts";
import type { Runtime } from "../runtime.ts";

const PIN_ENTRY = "pi-stow.pin";

/** One word with a slash or an extension. If no file has that name, it is a mistyped path and no rule. */
const PATH_LIKE = /^(?![a-z]+:\/\/)\S*(?:[/\\]\S*|\.[a-z\d]+)$/i;

function pinFrom(typed: string, cwd: string): Pin {
  // pi's editor completes a path as @path or @"a path".
  const bare = typed.replace(/^@?"([^"]*)"$|^@(\S*)$/, "$1$2");
  const paths = [typed, bare].map((name) => resolve(cwd, expandHome(name)));
  const path = bare && paths.find((candidate) => existsSync(candidate));
  if (path) return { kind: "file", text: path, target: realpathSync.native(path) };
  if (PATH_LIKE.test(bare)) throw new Error(`There is no file ${bare}. Give a path that exists, or a rule in words.`);
  return { kind: "rule", text: typed };
}

function pinsOf(runtime: Runtime, ctx: ExtensionContext): Promise<ListedPin[]> {
  if (!runtime.isOn()) throw new Error("pi-stow is off.");
  return withTranscript(runtime, ctx, (transcript) => transcript.pins());
}

/** Numbered as `/stow unpin` takes them. */
export const pinLines = (pins: ListedPin[]): string[] =>
  pins.map(({ pin, label }, index) => `Pin ${index + 1}${pin.kind === "file" ? ", file" : ""}: ${label}`);

/** The next request tells the agent. */
export function removePin({ pi }: Runtime, pin: Pin): void {
  pi.appendEntry(PIN_ENTRY, { version: 1, action: "remove", ...pin });
}

/** Returns what to tell the user. */
export async function pinCommand(runtime: Runtime, ctx: ExtensionContext, typed: string): Promise<string> {
  if (!typed)
    return pinLines(await pinsOf(runtime, ctx)).join("\n") || "Nothing is pinned. Use /stow pin <text or path>.";
  if (!runtime.isOn()) throw new Error("pi-stow is off.");
  const pin = pinFrom(typed, ctx.cwd);
  const refusal = await withTranscript(runtime, ctx, (transcript) => transcript.pinRefusal(pin));
  if (refusal) throw new Error(refusal);
  runtime.pi.appendEntry(PIN_ENTRY, { version: 1, action: "add", ...pin });
  return pin.kind === "file"
    ? "Pinned. The agent gets the file with its next request, and after each checkpoint as it is by then."
    : "Pinned. The agent gets the rule with its next request, and after each checkpoint.";
}

/** Returns what to tell the user. */
export async function unpinCommand(runtime: Runtime, ctx: ExtensionContext, typed: string): Promise<string> {
  const pins = await pinsOf(runtime, ctx);
  if (!pins.length) return "Nothing is pinned.";
  const chosen = pins.find((_, index) => String(index + 1) === typed);
  if (!chosen) throw new Error(["/stow unpin takes the number of a pin:", ...pinLines(pins)].join("\n"));
  removePin(runtime, chosen.pin);
  return `No longer pinned, which the agent is told with its next request: ${chosen.label}`;
}
