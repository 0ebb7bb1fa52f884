import { defineTool, LOOKUP, lazy, objectOf, pageOf, type Tool, URL_SYNONYMS, withScheme } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import type { Feature } from "../feature.js";
import { httpRequest } from "./http-request.js";
import { webSearch, wikipedia } from "./lookups.js";
import { exaSearch, perplexitySearch, serpapiSearch } from "./paid-search.js";

const TOOLS = [webSearch, webFetch, httpRequest, wikipedia, serpapiSearch, exaSearch, perplexitySearch];

const ABSENT = {
  name: "web_fetch",
  description: "Search the web, or fetch a page by its URL.",
  needs: "[web] enabled = true",
};

export const web: Feature = ({ host }) => ({
  tools: host.settings.web.enabled ? TOOLS.map((make) => make(host)) : [],
  absent: host.settings.web.enabled ? [] : [ABSENT],
  kinds: async () => [
    (await import("./kinds/http-client.js")).httpClient,
    (await import("./kinds/scraper.js")).scraper,
    (await import("./kinds/search-web.js")).searchWeb,
  ],
});

export function webFetch(host: Host): Tool {
  const limit = host.settings.web.fetch.max_response_chars;
  const reader = lazy(async () => (await import("./pages.js")).createPageReader(host));
  return defineTool({
    ...LOOKUP,
    name: "web_fetch",
    governs: "domain",
    description: `Read a web page or PDF as Markdown, ${limit} characters at a time.`,
    parameters: objectOf(["url"], {
      url: { type: "string", minLength: 1 },
      start_index: { type: "integer", minimum: 0 },
    }),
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
