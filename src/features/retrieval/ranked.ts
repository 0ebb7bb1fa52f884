import { join } from "node:path";
import type { Call } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { rebuilding } from "./store/damage.js";
import type { WordHit, WordQuery } from "./store/queries.js";
import { indexFolder, openIndex } from "./store/store.js";
import { listFiles, syncFiles } from "./sync.js";

export interface RankedQuery extends Omit<WordQuery, "files"> {
  path: string;
  glob?: string;
}

export interface Ranked {
  hits: WordHit[];
  /** How many files were searched. */
  files: number;
  skipped: string[];
}

/** Brings the full-text index up to date for a path, and searches just the files that a walk finds there now. */
export async function searchRanked({ path, glob, ...query }: RankedQuery, host: Host, call: Call): Promise<Ranked> {
  const index = openIndex(join(indexFolder(host), "words.db"), host, call.signal);
  const listing = await listFiles([path], glob, host, call);
  return rebuilding(async () => {
    const { skipped } = await syncFiles(index, listing, host, call);
    const hits = await index("byWords", { ...query, files: listing.files });
    return { hits, files: listing.files.length, skipped };
  });
}
