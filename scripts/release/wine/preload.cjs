// Wine 8 rejects the socket options for keep-alive, and Node then fails to connect.
"use strict";

const bindings = /** @type {{ binding(name: string): { TCP: { prototype: { setKeepAlive(): number } } } }} */ (
  /** @type {unknown} */ (process)
);
bindings.binding("tcp_wrap").TCP.prototype.setKeepAlive = () => 0;
