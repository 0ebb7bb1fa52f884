import { defineTool, LOOKUP, NOTHING, QUERY, QUERY_SYNONYMS, type Tool } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { clientFor } from "../../host/net/service.js";
import { listHits } from "./hits.js";

const SEARCH = { ...LOOKUP, parameters: QUERY, synonyms: { query: QUERY_SYNONYMS } };

const SERPAPI = {
  name: "serpapi",
  title: "SerpApi",
  baseUrl: "https://serpapi.com",
  keys: ["SERPAPI_API_KEY"],
  keyIn: { query: "api_key" },
};

interface SerpApiReply {
  search_metadata?: { status: string };
  organic_results?: { title: string; link: string; snippet?: string }[];
  error?: string;
}

export function serpapiSearch({ settings, secrets }: Host): Tool {
  const client = clientFor(SERPAPI, settings);
  return defineTool({
    ...SEARCH,
    name: "serpapi_search",
    description: "Search Google through SerpApi.",
    ...client.withKey,

    async run({ query: q }, call) {
      const reply = await client.json<SerpApiReply>(
        { path: "/search", query: { engine: "google", q, output: "json" } },
        call,
      );
      // A search that found nothing has an `error` too.
      if (reply.error && reply.search_metadata?.status !== "Success") throw client.failure(reply.error);
      const found = reply.organic_results ?? [];
      const hits = found.map(({ title, link, snippet }) => ({ title, url: link, snippet: snippet ?? "" }));
      return listHits(hits, secrets.redact);
    },
  });
}

const EXA = {
  name: "exa",
  title: "Exa",
  baseUrl: "https://api.exa.ai",
  keys: ["EXA_API_KEY", "METAPHOR_API_KEY"],
  keyIn: { header: "x-api-key" },
};

interface ExaReply {
  results?: { title: string | null; url: string; text?: string }[];
}

export function exaSearch({ settings, secrets }: Host): Tool {
  const client = clientFor(EXA, settings);
  return defineTool({
    ...SEARCH,
    name: "exa_search",
    description: "Search the web by meaning, through Exa.",
    ...client.withKey,

    async run({ query }, call) {
      const data = { query, type: "auto", numResults: 5, contents: { text: true } };
      const { results = [] } = await client.json<ExaReply>({ path: "/search", data }, call);
      const hits = results.map(({ title, url, text }) => ({ title: title ?? "", url, snippet: text ?? "" }));
      return listHits(hits, secrets.redact);
    },
  });
}

const PERPLEXITY = {
  name: "perplexity",
  title: "Perplexity",
  baseUrl: "https://api.perplexity.ai",
  keys: ["PERPLEXITY_API_KEY"],
};

interface PerplexityReply {
  status: string;
  error?: unknown;
  output?: { type: string; content?: { text?: string }[]; results?: { title: string; url: string }[] }[];
}

export function perplexitySearch({ settings }: Host): Tool {
  const client = clientFor(PERPLEXITY, settings);
  return defineTool({
    ...SEARCH,
    name: "perplexity_search",
    description: "Get an answer from the web, with its sources, through Perplexity.",
    ...client.withKey,

    async run({ query }, call) {
      const data = { model: "perplexity/sonar", input: query, tools: [{ type: "web_search" }] };
      const { status, error, output = [] } = await client.json<PerplexityReply>({ path: "/v1/agent", data }, call);
      if (status !== "completed") throw client.failure(error ?? `the run ended as ${status}`);
      const parts = output.flatMap(({ type, content }) => (type === "message" && content) || []);
      const answer = parts.map(({ text }) => text).join("");
      const found = output.flatMap(({ type, results }) => (type === "search_results" && results) || []);
      const sources = found.map(({ title, url }, index) => `[${index + 1}] ${title}: ${url}`);
      return answer ? [answer, "", ...sources].join("\n").trim() : NOTHING;
    },
  });
}
