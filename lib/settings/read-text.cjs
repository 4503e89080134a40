"use strict";

const { readFileSync } = require("node:fs");

/**
 * UTF-8, or what its byte order mark says: Windows PowerShell writes UTF-16.
 * @param {string} path
 * @returns {string}
 */
exports.readText = (path) => require("@exodus/bytes/encoding-lite.js").legacyHookDecode(readFileSync(path));
