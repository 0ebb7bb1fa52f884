import { type Call, defineTool, LOOKUP, NOTHING, QUERY, QUERY_SYNONYMS, type Tool, VERSION } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { clientFor } from "../../host/net/service.js";
import { listHits } from "./hits.js";
import { MAX_HITS, searcherFor } from "./search.js";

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

    async run({ query, max_results = settings.web.search.max_results }, call) {
      const hits = await searcher.search(query, max_results, call);
      const output = listHits(hits, secrets.redact);
      if (max_results <= MAX_HITS || hits.length < MAX_HITS) return output;
      return { ...output, text: `${output.text}\n\n[A search gives at most ${MAX_HITS} hits.]` };
    },
  });
}

const WIKIPEDIA = { name: "wikipedia", title: "Wikipedia", baseUrl: "https://en.wikipedia.org" };

interface Found {
  search?: { title: string }[];
  pages?: { extract?: string }[];
}

export function wikipedia({ settings, secrets }: Host): Tool {
  // Wikimedia gives a client that names no contact its lowest rate limit.
  const { email } = settings.identity;
  const agent = settings.web.fetch.user_agent ?? (email && `handloom/${VERSION} (${email})`);
  const headers = agent ? { "user-agent": agent } : undefined;
  const whenLimited = agent
    ? undefined
    : "Its limit is higher with a contact, which the user can set as email under [identity].";
  const client = clientFor({ ...WIKIPEDIA, whenLimited }, settings);
  const limit = settings.web.fetch.max_response_chars;

  async function ask(parameters: object, call: Call): Promise<Found> {
    const query = { action: "query", format: "json", formatversion: 2, ...parameters };
    const reply = await client.json<{ query?: Found; error?: unknown }>({ path: "/w/api.php", query, headers }, call);
    if (!reply.query) throw client.failure(reply.error);
    return reply.query;
  }

  return defineTool({
    ...LOOKUP,
    name: "wikipedia",
    description: "Read the Wikipedia article that best matches a topic.",
    parameters: QUERY,
    aliases: ["wiki", "wikipedia_search", "encyclopedia"],
    synonyms: { query: [...QUERY_SYNONYMS, "title"] },
    access: () => ({ url: client.url }),

    async run({ query }, call) {
      const { search = [] } = await ask({ list: "search", srsearch: query, srlimit: 5 }, call);
      const [title, ...others] = search.map((hit) => hit.title);
      if (!title) return NOTHING;
      const { pages } = await ask({ prop: "extracts", explaintext: 1, titles: title }, call);
      const article = secrets.redact(pages?.[0]?.extract ?? "");
      const parts = [
        `# ${title}\n${client.url}/wiki/${encodeURIComponent(title.replaceAll(" ", "_"))}`,
        article.slice(0, limit).replace(/[\uD800-\uDBFF]$/, ""),
        article.length > limit && "[The article goes on. Read its URL with web_fetch.]",
        others.length > 0 && `Other matches: ${others.join("; ")}`,
      ];
      return { text: parts.filter(Boolean).join("\n\n"), empty: !article };
    },
  });
}
