import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { extname } from "node:path";
import { LRUCache } from "lru-cache";
import type { Call } from "../../core/index.js";
import type { Source } from "../../host/files/lines.js";
import type { Host } from "../../host/host.js";
import type { DocumentPart, DocumentStream, Reading } from "./document.js";
import { type Batch, type BatchReader, type BatchRequest, extractDocument, workerReader } from "./extract.js";

const CACHE_CHARACTERS = 32_000_000;

export type DocumentLoader = (source: Source, reading: Reading, call: Call) => Promise<DocumentStream | undefined>;

/**
 * Gives files' documents, for the model. What was extracted is kept, so that paging extracts it once. Each part is
 * redacted whole, since a secret that a result or a chunk had cut in two would no longer be recognised.
 */
export function createDocumentLoader(host: Host): DocumentLoader {
  const cache = new LRUCache<string, Batch>({ maxSize: CACHE_CHARACTERS });

  function remembering(read: BatchReader): BatchReader {
    return async (request) => {
      const key = keyOf(request);
      const reply = cache.get(key) ?? (await read(request));
      if (!reply || !("parts" in reply)) return reply;
      // One that is larger than the cache has it to itself.
      const size = reply.parts.reduce((sum, { text }) => sum + text.length, key.length);
      cache.set(key, reply, { size: Math.min(size, CACHE_CHARACTERS) });
      return reply;
    };
  }

  async function* redacted(parts: AsyncIterable<DocumentPart>): AsyncGenerator<DocumentPart> {
    for await (const part of parts) yield { ...part, text: host.secrets.redact(part.text) };
  }

  return async (source, reading, { signal }) => {
    const found = await extractDocument(source, reading, host, signal, remembering(workerReader(host, signal)));
    return found && { ...found, parts: redacted(found.parts) };
  };
}

/** Hashing all of a large file would cost more than reading a page of it. */
function keyOf({ source: { path, start }, ...asked }: BatchRequest): string {
  const { ino, size, mtimeMs, ctimeMs } = statSync(path);
  const hash = createHash("sha256").update(JSON.stringify([ino, size, mtimeMs, ctimeMs, asked]));
  return hash.update(start).digest("base64");
}

/** HTML and CSV have no sure signature, so the type that was asked for has a say, or else the name's ending. */
export function textTypeOf(name: string, type = ""): string {
  return (type.trim() || extname(name)).replace(/^\./, "").toLowerCase();
}
