import { createHash } from "node:crypto";
import { extname } from "node:path";
import type { Call } from "../../core/tool.js";
import type { Source } from "../../host/files/lines.js";
import type { Host } from "../../host/host.js";
import { type Cache, createCache } from "../web/cache.js";
import type { Document } from "./document.js";
import { bytesOf, extractDocument } from "./extract.js";

const CACHE_CHARACTERS = 16_000_000;

const caches = new WeakMap<Host, Cache<Document>>();

/**
 * A file's document, for the model. It is kept, so that paging through it extracts it once, and redacted, since a
 * secret that a page or a chunk had cut in two would no longer be recognised.
 */
export async function loadDocument(
  source: Source,
  { name, password, textType }: { name: string; password?: string; textType?: string },
  host: Host,
  call: Call,
): Promise<Document | undefined> {
  const cache = caches.get(host) ?? createCache<Document>(CACHE_CHARACTERS);
  caches.set(host, cache);
  const bytes = await bytesOf(source, name);
  const key = createHash("sha256").update(JSON.stringify({ password, textType })).update(bytes).digest("base64");
  const known = cache.get(key);
  if (known) return known;

  const found = await extractDocument({ bytes, password, textType }, name, host, call.signal);
  if (!found) return undefined;
  const document = { format: found.format, pages: found.pages.map((page) => host.secrets.redact(page)) };
  cache.set(key, document, { size: document.pages.reduce((sum, page) => sum + page.length, 0) });
  return document;
}

/** HTML and CSV have no sure signature, so the type that was asked for has a say, or else the name's ending. */
export function textTypeOf(name: string, type = ""): string {
  return (type.trim() || extname(name)).replace(/^\./, "").toLowerCase();
}
