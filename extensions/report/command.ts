// pi-stow report. It runs without pi.
import { loadAddon } from "../../lib/addon.cjs";
import { analyzeSession } from "../../lib/index.cjs";
import { renderReport } from "./render.ts";

export interface ReportOptions {
  /** Session files or folders. */
  paths: string[];
  json: boolean;
  color: boolean;
}

const QUIET_MS = 1_000;
/** A log gets a line now and then, where a terminal has one line redrawn. */
const LOG_INTERVAL_MS = 5_000;

function progressLine(): { update(progress: { doneBytes: number; totalBytes: number }): void; clear(): void } {
  const { stderr } = process;
  let [next, isShown] = [performance.now() + QUIET_MS, false];
  return {
    update({ doneBytes, totalBytes }) {
      if (performance.now() < next) return;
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

/** JSON.stringify leaves DEL, the C1 controls and the direction overrides as they are, and terminals obey them. */
const escapedJson = (value: unknown): string =>
  JSON.stringify(value, undefined, 2).replace(
    /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

export async function runReport({ paths, json, color }: ReportOptions): Promise<void> {
  const progress = progressLine();
  const report = await analyzeSession({ paths, onProgress: progress.update }).finally(progress.clear);
  const clean = (text: string): string => loadAddon().printable(text).replace(/\s+/g, " ");
  if (!report.sessions.length) {
    const reasons = report.skippedFiles.slice(0, 3).map(({ reason }) => ` ${reason}`);
    throw new Error(clean(`There are no pi sessions in ${paths.join(", ")}.${reasons.join("")}`));
  }
  const width = Math.min(Math.max(process.stdout.columns || 80, 60), 100);
  process.stdout.write(`${json ? escapedJson(report) : renderReport(report, { color, width, clean })}\n`);
}
