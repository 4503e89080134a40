// The messages that pi-stow puts to the agent around a checkpoint. The user is not shown them.
import type { ImageContent, TextContent } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Checkpoint, Cue } from "../../lib/native.js";
import type { Runtime } from "../runtime.ts";

export interface CueMessage {
  customType: string;
  content: (TextContent | ImageContent)[];
  display: false;
  details: { version: 1 };
}

export function cue({ addon }: Runtime, kind: Cue, images: ImageContent[] = []): CueMessage {
  const { customType, text } = addon.cueMessage(kind);
  return { customType, content: [{ type: "text", text }, ...images], display: false, details: { version: 1 } };
}

/** A compaction holds only text, so the pictures of the task in hand follow it in a message of their own. */
export function picturesCue(runtime: Runtime, ctx: ExtensionContext, checkpoint: Checkpoint): CueMessage | undefined {
  const images = checkpoint.pictureEntryIds.flatMap((id) => {
    const entry = ctx.sessionManager.getEntry(id);
    const content = entry?.type === "message" && entry.message.role === "user" ? entry.message.content : [];
    return typeof content === "string" ? [] : content.filter((block) => block.type === "image");
  });
  return images.length ? cue(runtime, "pictures", images) : undefined;
}
