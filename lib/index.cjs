"use strict";

// The API for Node scripts, which schemas/api.ts describes. Plain assignments to `exports` let ESM import the names.

const { abortable, loadAddon } = require("./addon.cjs");
const { checked, invalid } = require("./arguments.cjs");
const { checkedTime, isoTime } = require("./dates.cjs");
const { stowPaths } = require("./paths.cjs");
const { usualSessions, withSessions } = require("./sessions.cjs");

/** @typedef {typeof import("./index.d.cts")} Api */

const PROGRESS_INTERVAL_MS = 100;

const ownStore = () => ({ dir: stowPaths().store });

/**
 * The options as the addon takes them: the sessions as paths, and the times as ISO text.
 * @template {import("./index.d.cts").ListOptions} T
 * @param {T} options
 */
function resolved({ since, until, ...options }) {
  if (!options.paths && !options.agent) throw invalid("paths is missing: give a list of strings, or an agent.");
  return { ...withSessions(options), since: isoTime("since", since), until: isoTime("until", until) };
}

/** @type {Api["searchHistory"]} */
exports.searchHistory = async (given) => {
  const { signal, store = ownStore(), ...options } = checked("searchOptions", given);
  if (options.query === undefined && !options.file) throw invalid("query is missing: give a string, or a file.");
  return abortable(signal, (cancellation) => loadAddon().searchHistory({ ...resolved(options), store }, cancellation));
};

/** @type {Api["getHistory"]} */
exports.getHistory = async (given) => {
  const { signal, store = ownStore(), agent, allProjects, ...options } = checked("getOptions", given);
  // A handle needs no session, so it is no error that there are none.
  const usual = agent && !options.paths ? usualSessions({ agent, allProjects, cwd: options.cwd }) : {};
  return abortable(signal, (cancellation) => loadAddon().getHistory({ ...options, ...usual, store }, cancellation));
};

/** @type {Api["listSessions"]} */
exports.listSessions = async (given) => {
  const { signal, ...options } = checked("listOptions", given);
  return abortable(signal, (cancellation) => loadAddon().listSessions(resolved(options), cancellation));
};

/** @type {Api["handOver"]} */
exports.handOver = async (given) => {
  const { signal, path } = checked("handOverOptions", given);
  return require("./hand-over.cjs").handOver({ paths: [path] }, signal);
};

/** @type {Api["analyzeSession"]} */
exports.analyzeSession = async (pathOrOptions) => {
  const given = typeof pathOrOptions === "string" ? { paths: [pathOrOptions] } : pathOrOptions;
  const { signal, onProgress, since, ...options } = checked("analyzeOptions", given);
  const progress = new (loadAddon().ReportProgress)();
  const tell = () => onProgress?.({ doneBytes: progress.doneBytes, totalBytes: progress.totalBytes });
  const timer = onProgress && setInterval(tell, PROGRESS_INTERVAL_MS);
  try {
    const report = await abortable(signal, (cancellation) =>
      loadAddon().analyzeSession({ ...resolved(options), since: checkedTime("since", since) }, progress, cancellation),
    );
    tell();
    return report;
  } finally {
    clearInterval(timer);
  }
};

/** @type {Api["redact"]} */
exports.redact = (text) => loadAddon().redact(checked("text", text, "text"));

/** @type {Api["compact"]} */
exports.compact = async (given) => {
  const { signal, store = ownStore(), ...options } = checked("compactOptions", given);
  const request = { ...options, store: store === false ? undefined : store };
  return abortable(signal, (cancellation) => loadAddon().compact(request, cancellation));
};

/** @type {Api["extractPage"]} */
exports.extractPage = async (body, given) => {
  const page = checked("body", body, "body");
  const { signal, ...origin } = checked("pageOptions", given ?? {});
  return require("./page.cjs").extractPage(page, origin, signal);
};

/** @type {Api["brief"]} */
exports.brief = async (sources, given) => {
  const { signal, ...options } = checked("briefOptions", given ?? {});
  const list = [sources]
    .flat()
    .map((source, at) =>
      typeof source === "string" ? { text: source } : checked("webSource", source, `sources[${at}]`),
    );
  return abortable(signal, (cancellation) => loadAddon().brief(list, options, cancellation));
};
