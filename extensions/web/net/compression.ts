// `fetch` takes a compressed body as far as it goes, as a browser does, and says nothing. zlib can tell.
import { finished } from "node:stream/promises";
import zlib from "node:zlib";

const CHECKSUM_BYTES = 4;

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
  // Zeros after the body show where the decoder stands. zstd's never complains of a missing end, but takes them only
  // in mid-stream. gzip's takes them for the checksum if that is all that is missing, and then the text is whole.
  const zeros = Buffer.alloc(outermost === "zstd" || outermost.endsWith("gzip") ? CHECKSUM_BYTES : 0);
  decoder.end(Buffer.concat([body, zeros]));
  return finished(decoder.resume(), { writable: false }).then(
    () => outermost === "zstd" && decoder.bytesWritten > body.length,
    (error: Error) => !/^incorrect (data|length) check$/.test(error.message),
  );
}
