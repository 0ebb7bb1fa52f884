import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { clientFor } from "../../services/web/service.js";
import { type CachedContent, describeCache, GOOGLE_CACHE } from "./vendors.js";

const MAX_PAGES = 10;

interface Reply {
  cachedContents?: CachedContent[];
  nextPageToken?: string;
}

export function googleCacheList({ settings }: Host): Tool {
  const client = clientFor(GOOGLE_CACHE, settings);
  return defineTool({
    name: "google_cache_list",
    description: "List the cached contents of Gemini models.",
    parameters: { type: "object", properties: {} },
    clearance: "read",
    access: () => ({ url: client.url }),
    annotations: { idempotent: true, openWorld: true },
    available: client.hasKey,

    async run(_args, call) {
      const lines: string[] = [];
      let pageToken: string | undefined;
      for (let page = 0; page < MAX_PAGES; page++) {
        const reply = await client.json<Reply>({ path: "/cachedContents", query: { pageSize: 1000, pageToken } }, call);
        lines.push(...(reply.cachedContents ?? []).map(describeCache));
        pageToken = reply.nextPageToken;
        if (!pageToken) return lines.join("\n") || "There is no cached content.";
      }
      return [...lines, `[There are more than these ${lines.length}.]`].join("\n");
    },
  });
}
