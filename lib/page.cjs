"use strict";

// Required only once a page is read, which keeps the decoder out of start-up.
const { decodeBuffer } = require("encoding-sniffer");
const { abortable, loadAddon } = require("./addon.cjs");

/** Browsers also honour a `<meta>` past the 1,024 bytes that the standard promises. */
const META_BYTES = 32_768;
const BYTE_ORDER_MARK_BYTES = 3;

/**
 * Decodes as the HTML standard does: by the byte order mark, the header or the markup, and otherwise as UTF-8.
 * @param {Uint8Array} bytes
 * @param {string} [contentType]
 * @returns {string}
 */
function decodePage(bytes, contentType = "text/html") {
  const { MAX_PAGE_MEGABYTES } = loadAddon();
  if (bytes.length > MAX_PAGE_MEGABYTES * 1e6)
    throw new Error(`The page is over the limit of ${MAX_PAGE_MEGABYTES} MB.`);
  return decodeBuffer(Buffer.from(bytes), {
    transportLayerEncodingLabel: contentType.match(/;\s*charset\s*=\s*["']?([^"';\s]+)/i)?.[1],
    // In plain text or JSON, a `<meta>` is only quoted.
    maxBytes: /^\s*(text\/(plain|markdown)|application\/json)/i.test(contentType) ? BYTE_ORDER_MARK_BYTES : META_BYTES,
    defaultEncoding: "utf-8",
  });
}

/**
 * Turns HTML into Markdown and passes other text through. Rejects, with the cause, what holds no text.
 * @param {string | Uint8Array} body
 * @param {import("./native.js", { with: { "resolution-mode": "import" } }).PageOrigin} origin
 * @param {AbortSignal} [signal]
 */
async function extractPage(body, origin, signal) {
  const text = typeof body === "string" ? body : decodePage(body, origin.contentType);
  return abortable(signal, (cancellation) => loadAddon().extractPage(text, origin, cancellation));
}

module.exports = { decodePage, extractPage };
