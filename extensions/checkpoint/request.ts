// Gives a request its last shape, in which pi-stow adds no turn of the user's.
import type { CompactionEntry, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { withTranscript } from "../follower.ts";
import { modelOf } from "../model.ts";
import type { Runtime } from "../runtime.ts";
import { recordOf } from "./apply.ts";
import { ASIDE_ENTRY, type Aside, carrierOf, withAsides } from "./asides.ts";
import { MASKED_ENTRY, maskedIn } from "./masked.ts";
import { type Block, blocksOf, extended, type Message, roleOf, saying } from "./messages.ts";

const PICTURES =
  "[These pictures belong to the task in hand. They come from the messages that the checkpoint replaces.]";

const isOurMessage = (message: Message): boolean =>
  message.role === "custom" && message.customType.startsWith("pi-stow.");

/** A compaction holds only text, so its pictures are taken from their messages at each request. */
function picturesOf({ sessionManager }: ExtensionContext, checkpoint: CompactionEntry): Block[] {
  const pictures = (recordOf(checkpoint)?.pictureEntryIds ?? []).flatMap((id) => {
    const entry = sessionManager.getEntry(id);
    return entry?.type === "message" ? blocksOf(entry.message).filter(({ type }) => type === "image") : [];
  });
  return pictures.length ? [{ type: "text", text: PICTURES }, ...pictures] : [];
}

/** Joins each message that `isOurs` to a user's message beside it, or else with `joinsResults` to the result before it. */
function folded(messages: Message[], isOurs: (index: number) => boolean, joinsResults: boolean): Message[] {
  const kept: (Message | undefined)[] = [...messages];
  let last = -1;
  for (const [index, message] of messages.entries()) {
    const role = roleOf(message);
    const before = kept[last];
    const roleBefore = role === "user" && before && roleOf(before);
    if (before && roleBefore === "user" && isOurs(last)) {
      kept[last] = undefined;
      kept[index] = saying(message, [...blocksOf(before), ...blocksOf(message)]);
    } else if (before && isOurs(index) && (roleBefore === "user" || (roleBefore === "toolResult" && joinsResults))) {
      kept[last] = extended(before, blocksOf(message));
      kept[index] = undefined;
    }
    if (role && kept[index]) last = index;
  }
  return kept.filter((message) => message !== undefined);
}

/** Records what other extensions hide from this request, and what the agent has to be told with it. */
export async function addAsides(
  runtime: Runtime,
  ctx: ExtensionContext,
  messages: Message[],
  noteRequest: string | undefined,
): Promise<void> {
  const branch = ctx.sessionManager.getBranch();
  for (const masked of maskedIn(branch, messages)) runtime.pi.appendEntry(MASKED_ENTRY, masked);
  const add = (kind: Aside["kind"], text: string, role: "user" | "toolResult"): void => {
    const after = carrierOf(branch, messages, role);
    if (after) runtime.pi.appendEntry<Aside>(ASIDE_ENTRY, { version: 1, kind, text, after });
  };
  const pinNews = await withTranscript(runtime, ctx, (transcript) => transcript.pinNews());
  // A model rightly doubts a rule that it finds in a tool's output.
  if (pinNews) add("pins", pinNews, "user");
  if (noteRequest) add("noteRequest", noteRequest, "toolResult");
}

/** Given the same session, it gives the same messages, whatever has been switched off since. */
export async function shaped(runtime: Runtime, ctx: ExtensionContext, messages: Message[]): Promise<Message[]> {
  const branch = ctx.sessionManager.getBranch();
  const at = branch.findLastIndex(({ type }) => type === "compaction");
  const latest = branch[at];
  const checkpoint = latest?.type === "compaction" && recordOf(latest) ? latest : undefined;
  const summary = checkpoint ? messages.findIndex(({ role }) => role === "compactionSummary") : -1;
  const pictures = checkpoint ? picturesOf(ctx, checkpoint) : [];
  const joined = withAsides(messages, branch.slice(at + 1)).map((message, index) =>
    index === summary && pictures.length ? extended(message, pictures) : message,
  );
  // Earlier releases put messages after results. Moving one changes what a bound model has read.
  const joinsResults =
    messages.some(isOurMessage) &&
    runtime.isOn() &&
    !(await withTranscript(runtime, ctx, (transcript) => transcript.isBound(modelOf(runtime, ctx))));
  return folded(
    joined,
    (index) => index === summary || messages.slice(index, index + 1).some(isOurMessage),
    joinsResults,
  );
}
