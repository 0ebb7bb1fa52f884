import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { clientFor } from "../../services/web/service.js";
import { LOOKUP, NOTHING, QUERY, QUERY_SYNONYMS } from "./shared.js";

const PERPLEXITY = {
  name: "perplexity",
  title: "Perplexity",
  baseUrl: "https://api.perplexity.ai",
  keys: ["PERPLEXITY_API_KEY"],
};

interface Reply {
  status: string;
  error?: unknown;
  output?: { type: string; content?: { text?: string }[]; results?: { title: string; url: string }[] }[];
}

export function perplexitySearch({ settings }: Host): Tool {
  const client = clientFor(PERPLEXITY, settings);
  return defineTool({
    ...LOOKUP,
    name: "perplexity_search",
    description: "Get an answer from the web, with its sources, through Perplexity.",
    parameters: QUERY,
    synonyms: { query: QUERY_SYNONYMS },
    access: () => ({ url: client.url }),
    available: client.hasKey,

    async run({ query }, call) {
      const data = { model: "perplexity/sonar", input: query, tools: [{ type: "web_search" }] };
      const { status, error, output = [] } = await client.json<Reply>({ path: "/v1/agent", data }, call);
      if (status !== "completed") throw client.failure(error ?? `the run ended as ${status}`);
      const parts = output.flatMap(({ type, content }) => (type === "message" && content) || []);
      const answer = parts.map(({ text }) => text).join("");
      const found = output.flatMap(({ type, results }) => (type === "search_results" && results) || []);
      const sources = found.map(({ title, url }, index) => `[${index + 1}] ${title}: ${url}`);
      return answer ? [answer, "", ...sources].join("\n").trim() : NOTHING;
    },
  });
}
