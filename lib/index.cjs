"use strict";

// The API for Node scripts. `index.d.cts` documents it. Plain assignments to `exports` let ESM import the names.

const { loadAddon } = require("./addon.cjs");

/** @typedef {typeof import("./index.d.cts")} Api */

/** @type {Api["redact"]} */
exports.redact = (text) => loadAddon().redact(text);
