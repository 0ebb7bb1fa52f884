import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { searcherFor } from "../../services/web/search.js";
import { LOOKUP, listHits, QUERY, QUERY_SYNONYMS } from "./shared.js";

export function webSearch({ settings, secrets }: Host): Tool {
  const searcher = searcherFor(settings);
  return defineTool({
    ...LOOKUP,
    name: "web_search",
    description: "Search the web.",
    parameters: { ...QUERY, properties: { ...QUERY.properties, max_results: { type: "integer", minimum: 1 } } },
    aliases: ["google", "web", "websearch", "search_web", "internet_search", "ddg", "duckduckgo", "bing"],
    synonyms: { query: QUERY_SYNONYMS, max_results: ["count", "limit", "num_results", "n"] },
    access: () => ({ url: searcher.url }),
    advertised: true,
    run: async ({ query, max_results }, call) =>
      listHits(await searcher.search(query, max_results, call), secrets.redact),
  });
}
