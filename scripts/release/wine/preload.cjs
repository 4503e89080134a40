// Works around what Wine 8 lacks, in each Node that runs under it.
"use strict";

const fs = require("node:fs");

// It rejects the socket options for keep-alive, and Node then fails to connect.
const bindings = /** @type {{ binding(name: string): { TCP: { prototype: { setKeepAlive(): number } } } }} */ (
  /** @type {unknown} */ (process)
);
bindings.binding("tcp_wrap").TCP.prototype.setKeepAlive = () => 0;

// It has no junctions. The tests' only one shares a cache, for which an empty folder will do.
fs.symlinkSync = (_target, path) => fs.mkdirSync(path);
require("node:module").syncBuiltinESMExports();
