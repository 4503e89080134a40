import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { Runtime } from "../runtime.ts";
import { LEGEND, labelsOf, lineOf, numberWidthOf, SHORT_RUN, summaryOf, titleOf } from "./format.ts";
import { type CompactedResult, cutsIn } from "./list.ts";
import { chooseCut, viewCut } from "./screen.ts";

/** Returns the cut as text if there is no screen to show it on. */
async function open(
  { addon, store }: Runtime,
  ctx: ExtensionCommandContext,
  cut: CompactedResult,
): Promise<string | undefined> {
  const [folded, whole] = await Promise.all([
    addon.compareWithOriginal(store, cut.handle, cut.shown, SHORT_RUN),
    addon.compareWithOriginal(store, cut.handle, cut.shown),
  ]);
  if (ctx.hasUI && (await viewCut(ctx, cut, folded, whole))) return;
  const lines = folded.map((row) => lineOf(row, numberWidthOf(folded)));
  return [titleOf(cut), summaryOf(cut, folded), LEGEND, "", ...lines].join("\n");
}

/** `/stow cuts [number]`: lists what compaction cut on this branch, and opens a cut with its removed lines marked. */
export async function cutsCommand(
  runtime: Runtime,
  ctx: ExtensionCommandContext,
  typed: string,
): Promise<string | undefined> {
  const cuts = cutsIn(ctx.sessionManager.getBranch());
  if (!cuts.length) return "Nothing has been cut on this branch of the session.";
  if (typed) {
    const cut = cuts.find(({ number }) => String(number) === typed);
    if (!cut) throw new Error(`/stow cuts takes a cut's number, from 1 to ${cuts.length}.`);
    return open(runtime, ctx, cut);
  }
  let chosen = ctx.hasUI ? await chooseCut(ctx, cuts, undefined) : undefined;
  while (chosen) {
    await open(runtime, ctx, chosen);
    chosen = await chooseCut(ctx, cuts, chosen);
  }
  if (chosen === null) return;
  return ["Cuts, in characters: plain pi → sent. /stow cuts <number> shows one.", ...labelsOf(cuts)].join("\n");
}
