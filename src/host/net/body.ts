import type { IncomingMessage } from "node:http";
import { pipeline, type Readable, type Transform } from "node:stream";
import { constants, createBrotliDecompress, createUnzip } from "node:zlib";

/** Reads and decompresses a body up to `maxBytes`, and then hangs up. */
export async function readBody(response: IncomingMessage, maxBytes: number): Promise<{ body: Buffer; isCut: boolean }> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of decompressed(response)) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > maxBytes) break;
  }
  return { body: Buffer.concat(chunks, Math.min(size, maxBytes)), isCut: size > maxBytes };
}

function decompressed(response: IncomingMessage): AsyncIterable<Uint8Array> {
  const encoding = response.headers["content-encoding"]?.toLowerCase();
  // The reader meets any error on the last stream, so the callback has nothing to do.
  const through = (decoder: Transform): Readable => pipeline(response, decoder, () => {});
  // Flushing at the end lets an empty body, such as a HEAD's, name an encoding.
  if (encoding === "br") return through(createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH }));
  if (encoding === "zstd") return response.destroy(new Error("it sent zstd, which was not asked for"));
  if (encoding === "deflate") return inflated(response);
  const isZipped = encoding === "gzip" || encoding === "x-gzip";
  return isZipped ? through(createUnzip({ finishFlush: constants.Z_SYNC_FLUSH })) : response;
}

/** Servers send deflate with zlib's wrapper or without. Unlike Node's decoders, this one takes both. */
async function* inflated(response: IncomingMessage): AsyncIterable<Uint8Array> {
  const { Decompress } = await import("fflate");
  const ready: Uint8Array[] = [];
  const decoder = new Decompress((bytes) => ready.push(bytes));
  for await (const chunk of response) {
    decoder.push(chunk);
    yield* ready.splice(0);
  }
  decoder.push(new Uint8Array(), true);
  yield* ready;
}
