// The line that tells the user of a checkpoint.
import type { Checkpoint } from "../../lib/native.js";
import { whole } from "../numbers.ts";

const REASONS: Record<Checkpoint["trigger"], string> = {
  pays: "the saving will cover the rewrite",
  "cold cache": "the cache was cold",
  "filling window": "the window was filling",
  "heavy images": "images made the request too large",
  "on demand": "you asked for it",
  "stand-in": "in place of pi's summary",
  refused: "the provider refused the last one",
};

export const sizesOf = ({ tokensBefore, tokensAfter }: Checkpoint): string =>
  `about ${whole(tokensBefore)} → ${whole(tokensAfter)} tokens`;

export const lineFor = (checkpoint: Checkpoint): string =>
  `Checkpoint: ${sizesOf(checkpoint)}; ${REASONS[checkpoint.trigger]}. /tree goes back.`;
