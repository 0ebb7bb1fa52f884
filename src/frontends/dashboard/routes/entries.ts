import { kvOf } from "../../../features/kv/index.js";
import { memoryOf } from "../../../features/memory/index.js";
import type { Host } from "../../../host/host.js";
import type { Kv } from "../../../host/store/kv.js";
import { clip } from "../clip.js";
import type { RouteTable } from "../router.js";
import type { EntriesView, EntryView } from "../views.js";

const MAX_ENTRIES = 100;

/** Memory and KV. A key goes in the query, since a browser would take `..` out of a path. */
export function entryRoutes(host: Host): RouteTable {
  const [memory, kv] = [memoryOf(host), kvOf(host)];

  function viewOf(found: EntryView[]): EntriesView {
    const entries = found.slice(0, MAX_ENTRIES).map(({ key, value, updatedAt, expiresAt }) => {
      return { key, value: clip(host.secrets.redact(value)), updatedAt, expiresAt };
    });
    return { entries, hasMore: found.length > MAX_ENTRIES };
  }

  return {
    "/api/memory": {
      GET: async ({ query }) => viewOf(await memory.search(query.get("search") ?? "", MAX_ENTRIES + 1)),
      DELETE: async ({ query }) => void (await memory.delete(query.get("key") ?? "")),
    },
    "/api/kv": {
      GET: async ({ query }) => viewOf(await searchKv(kv, query.get("search") ?? "")),
      DELETE: ({ query }) => kv.delete(query.get("key") ?? ""),
    },
  };
}

/** Reads a page at a time, until it has more than the page shows. */
async function searchKv(kv: Kv, text: string): Promise<EntryView[]> {
  const wanted = text.toUpperCase();
  const found: EntryView[] = [];
  let after: string | undefined = "";
  while (after !== undefined && found.length <= MAX_ENTRIES) {
    const page = await kv.list({ prefix: "", after, limit: MAX_ENTRIES + 1 });
    found.push(...page.filter(({ key, value }) => `${key}\n${value}`.toUpperCase().includes(wanted)));
    after = page.at(-1)?.key;
  }
  return found;
}
