import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { clientFor } from "../../services/web/service.js";
import { LOOKUP, listHits, QUERY, QUERY_SYNONYMS } from "./shared.js";

const SERPAPI = {
  name: "serpapi",
  title: "SerpApi",
  baseUrl: "https://serpapi.com",
  keys: ["SERPAPI_API_KEY"],
  keyIn: { query: "api_key" },
};

interface Reply {
  search_metadata?: { status: string };
  organic_results?: { title: string; link: string; snippet?: string }[];
  error?: string;
}

export function serpapiSearch({ settings, secrets }: Host): Tool {
  const client = clientFor(SERPAPI, settings);
  return defineTool({
    ...LOOKUP,
    name: "serpapi_search",
    description: "Search Google through SerpApi.",
    parameters: QUERY,
    synonyms: { query: QUERY_SYNONYMS },
    access: () => ({ url: client.url }),
    available: client.hasKey,

    async run({ query: q }, call) {
      const reply = await client.json<Reply>({ path: "/search", query: { engine: "google", q, output: "json" } }, call);
      // A search that found nothing has an `error` too.
      if (reply.error && reply.search_metadata?.status !== "Success") throw client.failure(reply.error);
      const found = reply.organic_results ?? [];
      const hits = found.map(({ title, link, snippet }) => ({ title, url: link, snippet: snippet ?? "" }));
      return listHits(hits, secrets.redact);
    },
  });
}
