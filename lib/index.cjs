"use strict";

// The API for Node scripts. `index.d.cts` documents it. Plain assignments to `exports` let ESM import the names.

const { abortable, loadAddon } = require("./addon.cjs");
const { stowPaths } = require("./paths.cjs");

/** @typedef {typeof import("./index.d.cts")} Api */

/** @param {string | number | Date | undefined} time */
function isoTime(time) {
  if (time === undefined) return undefined;
  const date = new Date(time);
  if (Number.isNaN(date.getTime())) throw new Error(`"${time}" is not a date. Write it as 2026-01-31.`);
  return date.toISOString();
}

/** @type {Api["searchHistory"]} */
exports.searchHistory = async ({ signal, since, until, store = { dir: stowPaths().store }, ...options }) => {
  const request = { ...options, store, since: isoTime(since), until: isoTime(until) };
  return abortable(signal, (cancellation) => loadAddon().searchHistory(request, cancellation));
};

/** @type {Api["getHistory"]} */
exports.getHistory = async ({ signal, store = { dir: stowPaths().store }, ...options }) =>
  abortable(signal, (cancellation) => loadAddon().getHistory({ ...options, store }, cancellation));

const PROGRESS_INTERVAL_MS = 100;

/** @type {Api["analyzeSession"]} */
exports.analyzeSession = async (request) => {
  const { signal, onProgress, ...options } = typeof request === "string" ? { paths: [request] } : request;
  const progress = new (loadAddon().ReportProgress)();
  const tell = () => onProgress?.({ doneBytes: progress.doneBytes, totalBytes: progress.totalBytes });
  const timer = onProgress && setInterval(tell, PROGRESS_INTERVAL_MS);
  try {
    const report = await abortable(signal, (cancel) => loadAddon().analyzeSession(options, progress, cancel));
    tell();
    return report;
  } finally {
    clearInterval(timer);
  }
};

/** @type {Api["redact"]} */
exports.redact = (text) => loadAddon().redact(text);

/** @type {Api["compact"]} */
exports.compact = async ({ signal, store = { dir: stowPaths().store }, ...request }) =>
  abortable(signal, (cancellation) => loadAddon().compact({ ...request, store: store || undefined }, cancellation));

/** @type {Api["extractPage"]} */
exports.extractPage = async (body, { signal, ...origin } = {}) =>
  abortable(signal, (cancellation) => loadAddon().extractPage(body, origin, cancellation));

/** @type {Api["brief"]} */
exports.brief = async (sources, { signal, ...options } = {}) => {
  const list = [sources].flat().map((source) => (typeof source === "string" ? { text: source } : source));
  return abortable(signal, (cancellation) => loadAddon().brief(list, options, cancellation));
};
