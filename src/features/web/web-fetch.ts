import { withScheme } from "../../core/arguments.js";
import { lazy } from "../../core/async.js";
import { pageOf } from "../../core/paging.js";
import { defineTool, LOOKUP, type Tool, URL_SYNONYMS } from "../../core/tool.js";
import type { Host } from "../../host/host.js";

export function webFetch(host: Host): Tool {
  const limit = host.settings.web.fetch.max_response_chars;
  const reader = lazy(async () => (await import("./pages.js")).createPageReader(host));
  return defineTool({
    ...LOOKUP,
    name: "web_fetch",
    governs: "domain",
    description: `Read a web page or PDF as Markdown, ${limit} characters at a time.`,
    parameters: {
      type: "object",
      properties: { url: { type: "string", minLength: 1 }, start_index: { type: "integer", minimum: 0 } },
      required: ["url"],
    },
    aliases: [
      ...["web_scraper", "webfetch", "scrape", "scraper", "fetch", "fetch_url", "fetch_page", "curl", "wget"],
      ...["read_url", "read_webpage", "browse", "visit", "get_url"],
    ],
    synonyms: { url: URL_SYNONYMS, start_index: ["offset", "start"] },
    mend: withScheme,
    access: ({ url }) => ({ url }),
    advertised: true,

    async run({ url, start_index = 0 }, call) {
      const read = await reader();
      const text = await read(url.replace(/#.*/s, ""), call);
      if (!text.trim()) return { text: "The page has no text. It may need JavaScript.", empty: true };
      return pageOf(text, start_index, limit, call);
    },
  });
}
