// Gathers what /stow context shows.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Forecast, ListedPin, Occupancy } from "../../lib/native.js";
import { recordOf } from "../checkpoint/apply.ts";
import { checkpointObstacle } from "../checkpoint/availability.ts";
import { situationOf } from "../checkpoint/situation.ts";
import { withTranscript } from "../follower.ts";
import { repositoryOf } from "../repository.ts";
import type { Runtime } from "../runtime.ts";

/** A compaction on the branch: a checkpoint, or a summary by pi or another extension. */
export interface Made {
  text: string;
  isOurs: boolean;
}

/** All that the screen and the text are made from. */
export interface Overview {
  occupancy: Occupancy;
  forecast: Forecast;
  /** Why no checkpoint can be made, if that is so. */
  obstacle: string | undefined;
  pins: ListedPin[];
  /** The oldest first. */
  made: Made[];
}

/** The branch's compactions, the oldest first. */
export const madeOn = ({ sessionManager }: ExtensionContext): Made[] =>
  sessionManager
    .getBranch()
    .filter((entry) => entry.type === "compaction")
    .map((entry) => ({ text: entry.summary, isOurs: recordOf(entry) !== undefined }));

function toolsChars(pi: ExtensionAPI): number {
  const active = pi.getActiveTools();
  const offered = pi.getAllTools().filter(({ name }) => active.includes(name));
  return JSON.stringify(offered.map(({ name, description, parameters }) => ({ name, description, parameters }))).length;
}

/** The branch as it is now. It changes nothing. */
export function overviewOf(runtime: Runtime, ctx: ExtensionContext): Promise<Overview> {
  const obstacle = checkpointObstacle(runtime);
  // Without checkpoints, nothing holds a request to the user's limit.
  const situation = { ...situationOf(runtime, ctx), ...(obstacle && { maxContextTokens: {} }) };
  return withTranscript(runtime, ctx, async (transcript) => {
    const forecast = await transcript.forecast({ ...situation, repository: await repositoryOf(runtime, ctx) });
    if (obstacle) forecast.checkpoint = undefined;
    const firstKept = forecast.checkpoint?.firstKeptEntryId;
    const occupancy = transcript.occupancy(ctx.getSystemPrompt().length, toolsChars(runtime.pi), firstKept);
    return { occupancy, forecast, obstacle, pins: transcript.pins(), made: madeOn(ctx) };
  });
}
