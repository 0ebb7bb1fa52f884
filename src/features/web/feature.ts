import type { Feature } from "../feature.js";
import { httpRequest } from "./http-request.js";
import { webSearch, wikipedia } from "./lookups.js";
import { exaSearch, perplexitySearch, serpapiSearch } from "./paid-search.js";
import { webFetch } from "./web-fetch.js";

const TOOLS = [webSearch, webFetch, httpRequest, wikipedia, serpapiSearch, exaSearch, perplexitySearch];

export const web: Feature = ({ host }) => ({
  tools: host.settings.web.enabled ? TOOLS.map((make) => make(host)) : [],
  kinds: async () => [
    (await import("./kinds/http-client.js")).httpClient,
    (await import("./kinds/scraper.js")).scraper,
    (await import("./kinds/search-web.js")).searchWeb,
  ],
});
