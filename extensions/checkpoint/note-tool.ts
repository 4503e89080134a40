// `history_note`. The call itself is the note: the session records it, and checkpoints and search read it there.
import { Container } from "@earendil-works/pi-tui";
import { type Static, Type } from "typebox";
import type { Runtime } from "../runtime.ts";
import { compactRenderers, reply } from "../tool-kit.ts";
import type { Toolbox } from "../toolbox.ts";

const NAME = "history_note";
const parameters = Type.Object({ learnt: Type.String(), now: Type.String() });
type Note = Static<typeof parameters>;

/** Whether the agent can be asked for a note. */
export const canWriteNote = ({ ownTools, pi }: Runtime): boolean =>
  ownTools.has(NAME) && pi.getActiveTools().includes(NAME);

export function offerNoteTool(toolbox: Toolbox): void {
  const { renderCall, renderResult } = compactRenderers<Note>(NAME, (note) => note.now || note.learnt);
  toolbox.offer("history", {
    name: NAME,
    label: "Note",
    description: 'Save what you learnt and where the work stands now. Call it when a "Checkpoint next" notice asks.',
    parameters,
    execute: async () => reply("Noted.", "Noted."),
    renderCall,
    // Folded, the call's line is all that shows.
    renderResult(result, options, theme, context) {
      if (context.isError) return renderResult(result, options, theme, context);
      if (!options.expanded) return new Container();
      const { learnt, now } = context.args;
      return renderResult(reply(`Learnt: ${learnt}\n\nNow: ${now}`, ""), options, theme, context);
    },
  });
}
