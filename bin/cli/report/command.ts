import { loadAddon } from "../../../lib/addon.cjs";
import { analyzeSession } from "../../../lib/index.cjs";
import { type Command, parse } from "../command.ts";
import { userFilters, warnOfFilters } from "../filter.ts";
import { AGENT_HELP, chosenSessions, PROJECT_OPTIONS, timeOf } from "../project.ts";
import { printJson, printText, useColor } from "../terminal.ts";
import { installedModels } from "./models.ts";
import { renderReport } from "./render.ts";

/** A quick report shows no progress. */
const QUIET_MS = 1_000;
/** So little is read at once. If it seems slow, the time went into loading pi's prices. */
const QUIET_BYTES = 5_000_000;
/** A log gets a line now and then, where a terminal has one line redrawn. */
const LOG_INTERVAL_MS = 5_000;

function progressLine(): { update(progress: { doneBytes: number; totalBytes: number }): void; clear(): void } {
  const { stderr } = process;
  let next = performance.now() + QUIET_MS;
  let isShown = false;
  return {
    update({ doneBytes, totalBytes }) {
      if (performance.now() < next || totalBytes < QUIET_BYTES) return;
      const percent = Math.floor((100 * doneBytes) / Math.max(totalBytes, 1));
      const text = `Replaying ${(totalBytes / 1e6).toFixed(0)} MB of sessions: ${percent}%`;
      stderr.write(stderr.isTTY ? `\r${text}` : `${text}\n`);
      isShown = true;
      if (!stderr.isTTY) next = performance.now() + LOG_INTERVAL_MS;
    },
    clear() {
      if (isShown && stderr.isTTY) stderr.write("\r\x1b[K");
    },
  };
}

export const reportCommand: Command = {
  help: `Show where sessions' tokens went, and what pi-stow saved or would have

Usage: pi-stow report [options] [file or folder ...]

Without a path it reads this project's sessions. It applies your filters, and changes nothing.

  -a, --all-projects  Read every project's sessions
      --agent <name>  ${AGENT_HELP}
      --since <when>  Count turns from a date in UTC (2026-01-31) or an age (7d)
  -m, --model <id>    Price every turn for this model, such as claude-opus-5-5
      --json          Print the result as JSON`,

  async run(args) {
    const { values, positionals } = parse(args, {
      ...PROJECT_OPTIONS,
      since: { type: "string" },
      model: { type: "string", short: "m" },
      json: { type: "boolean" },
    });
    const progress = progressLine();
    const report = await analyzeSession({
      ...chosenSessions(values, positionals),
      since: timeOf("since", values.since),
      model: values.model,
      models: await installedModels(),
      filters: userFilters(),
      onProgress: progress.update,
    }).finally(progress.clear);
    warnOfFilters(report);
    if (!report.sessions.length) {
      const reasons = report.skippedFiles.slice(0, 3).map(({ reason }) => ` ${reason}`);
      const place = positionals.join(", ") || "the usual folders";
      const period = values.since ? ` with turns since ${values.since}` : "";
      throw new Error(`There are no sessions${period} in ${place}.${reasons.join("")}`);
    }
    const clean = (text: string): string => loadAddon().oneLine(text, 1_000);
    const width = Math.min(Math.max(process.stdout.columns || 80, 60), 100);
    if (values.json) printJson(report);
    else printText(renderReport(report, { color: useColor, width, clean }));
    return 0;
  },
};
