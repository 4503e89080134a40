"use strict";

// Checks what scripts pass, before napi does: its errors quote the whole value, and it ignores a misspelt option.

const { ARGUMENTS } = require("./schemas/compiled.cjs");

/** @typedef {import("./schemas/field.d.cts").Field} Field */

/** An error quotes no more of what it was given than this, which may be a whole log. */
const QUOTED_CHARS = 40;

/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
const isPlainObject = (value) => Object.prototype.toString.call(value) === "[object Object]";

/** @param {string} message */
const invalid = (message) => Object.assign(new TypeError(message), { code: "STOW_INVALID" });

/** @param {unknown} value */
function describe(value) {
  if (typeof value === "string") return value.length > QUOTED_CHARS ? "a long string" : JSON.stringify(value);
  if (Object(value) !== value) return String(value).slice(0, QUOTED_CHARS);
  return `a value of type ${Object(value).constructor?.name ?? "Object"}`;
}

/**
 * @param {Field} field
 * @param {unknown} value
 * @param {string} name
 * @returns {unknown}
 */
function check({ accepts, expects, fields, required = [] }, value, name) {
  if (value === undefined || value === null) throw invalid(`${name} is missing: give ${expects}.`);
  if (accepts(value)) return value;
  if (!fields || !isPlainObject(value)) throw invalid(`${name} must be ${expects}, not ${describe(value)}.`);

  const prefix = name === "options" ? "" : `${name}.`;
  const unknown = Object.keys(value).find((key) => !Object.hasOwn(fields, key));
  if (unknown !== undefined) {
    const known = Object.keys(fields).join(", ");
    throw invalid(`${prefix}${unknown.slice(0, QUOTED_CHARS)} is not an option. The options are ${known}.`);
  }
  const given = Object.entries(fields).filter(([key]) => required.includes(key) || (value[key] ?? null) !== null);
  return Object.fromEntries(given.map(([key, field]) => [key, check(field, value[key], prefix + key)]));
}

/**
 * The argument without its options that are `null`. Throws an error that names what is wrong, missing or unknown.
 * @template T
 * @param {keyof typeof ARGUMENTS} schema Its name in lib/schemas/api.ts.
 * @param {T} value
 * @param {string} [name] What an error calls it.
 * @returns {T}
 */
const checked = (schema, value, name = "options") => /** @type {T} */ (check(ARGUMENTS[schema], value, name));

module.exports = { checked, describe, invalid };
