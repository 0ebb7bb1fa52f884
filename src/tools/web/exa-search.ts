import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { clientFor } from "../../services/web/service.js";
import { LOOKUP, listHits, QUERY, QUERY_SYNONYMS } from "./shared.js";

const EXA = {
  name: "exa",
  title: "Exa",
  baseUrl: "https://api.exa.ai",
  keys: ["EXA_API_KEY", "METAPHOR_API_KEY"],
  keyIn: { header: "x-api-key" },
};

interface Reply {
  results?: { title: string | null; url: string; text?: string }[];
}

export function exaSearch({ settings, secrets }: Host): Tool {
  const client = clientFor(EXA, settings);
  return defineTool({
    ...LOOKUP,
    name: "exa_search",
    description: "Search the web by meaning, through Exa.",
    parameters: QUERY,
    synonyms: { query: QUERY_SYNONYMS },
    access: () => ({ url: client.url }),
    available: client.hasKey,

    async run({ query }, call) {
      const data = { query, type: "auto", numResults: 5, contents: { text: true } };
      const { results = [] } = await client.json<Reply>({ path: "/search", data }, call);
      const hits = results.map(({ title, url, text }) => ({ title: title ?? "", url, snippet: text ?? "" }));
      return listHits(hits, secrets.redact);
    },
  });
}
