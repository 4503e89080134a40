// `fetch` takes a compressed body as far as it goes, as a browser does, and says nothing. zlib can tell.
import { finished } from "node:stream/promises";
import zlib from "node:zlib";

type Decoder = zlib.Gunzip | zlib.BrotliDecompress;

function decoderFor(coding: string, firstByte: number): Decoder | undefined {
  if (coding === "gzip" || coding === "x-gzip") return zlib.createGunzip();
  if (coding === "br") return zlib.createBrotliDecompress();
  // Some servers leave out zlib's header, whose first byte names method 8.
  if (coding === "deflate") return (firstByte & 0x0f) === 8 ? zlib.createInflate() : zlib.createInflateRaw();
  // Node has it from 22.15.
  return coding === "zstd" ? (zlib as { createZstdDecompress?: () => Decoder }).createZstdDecompress?.() : undefined;
}

/** Whether `body`, as it was sent under this `Content-Encoding`, stops before the end of its stream. */
export async function endsEarly(body: Buffer, contentEncoding: string): Promise<boolean> {
  const outermost = contentEncoding.toLowerCase().replace(/.*,/, "").trim();
  const decoder = body.length ? decoderFor(outermost, body.readUInt8(0)) : undefined;
  if (!decoder) return false;
  // The zstd decoder never complains of a missing end, but it takes one more byte only if it is waiting for one.
  const probe = Buffer.alloc(outermost === "zstd" ? 1 : 0);
  decoder.end(Buffer.concat([body, probe]));
  return finished(decoder.resume(), { writable: false }).then(
    () => decoder.bytesWritten > body.length,
    (error: NodeJS.ErrnoException) => error.code === "Z_BUF_ERROR" || probe.length > 0,
  );
}
