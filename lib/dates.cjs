"use strict";

// The one parser of the dates and ages that a user, a script or a model gives.

const { describe, invalid } = require("./arguments.cjs");

/** @typedef {string | number | Date} Given */

/** @type {Record<string, number>} */
const MINUTES = { m: 1, h: 60, d: 1_440, w: 10_080 };
const AGE = /^(?<count>\d{1,5}) ?(?<unit>[mhdw])(?:in(?:ute)?s?|ours?|ays?|eeks?)?(?: ago)?$/;
const ISO = /^(?<day>\d{4}-\d\d-\d\d)(?:[T ](?<clock>[\d:.]+)(?<zone>Z|[+-][\d:]+)?)?(?<rest>.*)/;
/** The addon compares times as text, which holds only while a year has four digits. */
const LATEST = Date.UTC(9999, 11, 31);

/**
 * The time in milliseconds since 1970, and how it was written. `other` is whatever else `Date` takes.
 * @param {Given} given
 * @param {"local" | "utc"} assumedZone For a time of day that names none. A day alone starts in UTC.
 * @returns {{ time: number, form: "age" | "day" | "moment" | "other" } | undefined} Nothing if it is no date.
 */
function parseTime(given, assumedZone) {
  const text = String(given);
  const { count, unit = "" } = AGE.exec(text)?.groups ?? {};
  if (count) return { time: Date.now() - Number(count) * (MINUTES[unit] ?? 0) * 60_000, form: "age" };

  const { day, clock, zone, rest } = ISO.exec(text)?.groups ?? {};
  const needsZone = clock && !zone && !rest && assumedZone === "utc";
  const time = new Date(needsZone ? `${text}Z` : given).getTime();
  if (Number.isNaN(time)) return undefined;
  // `Date` takes 30 February for a day in March.
  if (day && !new Date(day).toJSON()?.startsWith(day)) return undefined;
  if (!day || rest) return { time, form: "other" };
  return { time, form: clock ? "moment" : "day" };
}

/**
 * An option's time in milliseconds since 1970. Throws an error that names the option if it is no date.
 * @param {string} name
 * @param {Given | undefined} given
 * @returns {number | undefined}
 */
function checkedTime(name, given) {
  if (given === undefined) return undefined;
  const parsed = parseTime(given, "local");
  if (parsed) return Math.min(parsed.time, LATEST);
  throw invalid(`${name}: ${describe(given)} is not a date. Write it as 2026-01-31, or as an age such as 7d.`);
}

/**
 * The same as an ISO time, which is what sessions record.
 * @param {string} name
 * @param {Given | undefined} given
 * @returns {string | undefined}
 */
function isoTime(name, given) {
  const time = checkedTime(name, given);
  return time === undefined ? undefined : new Date(time).toISOString();
}

module.exports = { checkedTime, isoTime, parseTime };
