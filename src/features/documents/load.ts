import { createHash } from "node:crypto";
import { extname } from "node:path";
import { LRUCache } from "lru-cache";
import type { Call } from "../../core/index.js";
import type { Source } from "../../host/files/lines.js";
import type { Host } from "../../host/host.js";
import type { Document } from "./document.js";
import { bytesOf, extractDocument } from "./extract.js";

const CACHE_CHARACTERS = 16_000_000;

export type DocumentLoader = (
  source: Source,
  options: { name: string; password?: string; textType?: string },
  call: Call,
) => Promise<Document | undefined>;

/**
 * Gives files' documents, for the model. Each is kept, so that paging through it extracts it once, and redacted, since
 * a secret that a page or a chunk had cut in two would no longer be recognised.
 */
export function createDocumentLoader(host: Host): DocumentLoader {
  const cache = new LRUCache<string, Document>({ maxSize: CACHE_CHARACTERS });
  return async (source, { name, password, textType }, call) => {
    const bytes = await bytesOf(source, name);
    const key = createHash("sha256").update(JSON.stringify({ password, textType })).update(bytes).digest("base64");
    const known = cache.get(key);
    if (known) return known;

    const found = await extractDocument({ bytes, password, textType }, name, host, call.signal);
    if (!found) return undefined;
    const document = { format: found.format, pages: found.pages.map((page) => host.secrets.redact(page)) };
    // One that is larger than the cache has it to itself.
    const size = document.pages.reduce((sum, page) => sum + page.length, 1);
    cache.set(key, document, { size: Math.min(size, CACHE_CHARACTERS) });
    return document;
  };
}

/** HTML and CSV have no sure signature, so the type that was asked for has a say, or else the name's ending. */
export function textTypeOf(name: string, type = ""): string {
  return (type.trim() || extname(name)).replace(/^\./, "").toLowerCase();
}
