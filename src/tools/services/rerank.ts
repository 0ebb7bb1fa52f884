import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { clientFor, type Service } from "../../services/web/service.js";
import { QUERY, QUERY_SYNONYMS } from "../web/shared.js";

const TOP = 5;

interface Reranker extends Service {
  model: string;
  /** The vendor's name for the number of results, and for their list. */
  fields: { count: string; list: string };
}

interface Ranked {
  index: number;
  relevance_score: number;
}

const RERANKERS: Reranker[] = [
  {
    name: "cohere_rerank",
    title: "Cohere",
    baseUrl: "https://api.cohere.com/v2",
    keys: ["COHERE_API_KEY"],
    model: "rerank-v3.5",
    fields: { count: "top_n", list: "results" },
  },
  {
    name: "voyageai_rerank",
    title: "Voyage AI",
    baseUrl: "https://api.voyageai.com/v1",
    keys: ["VOYAGEAI_API_KEY"],
    model: "rerank-2.5",
    fields: { count: "top_k", list: "data" },
  },
  {
    name: "jina_rerank",
    title: "Jina",
    baseUrl: "https://api.jina.ai/v1",
    keys: ["JINA_API_KEY"],
    model: "jina-reranker-v3",
    fields: { count: "top_n", list: "results" },
  },
];

export const rerankers = RERANKERS.map((vendor) => (host: Host) => rerank(vendor, host));

function rerank(vendor: Reranker, { settings }: Host): Tool {
  const client = clientFor(vendor, settings);
  return defineTool({
    name: vendor.name,
    description: `Rerank texts by their relevance to a query with ${vendor.title}. Gives [{index, text, score}], best first.`,
    parameters: {
      type: "object",
      properties: {
        ...QUERY.properties,
        documents: { type: "array", items: { type: "string" }, minItems: 1, maxItems: 1000 },
        model: { type: "string", description: `Default ${vendor.model}` },
        top_n: { type: "integer", minimum: 1, description: `Default ${TOP}` },
      },
      required: ["query", "documents"],
    },
    synonyms: { query: QUERY_SYNONYMS, documents: ["docs", "texts", "passages"], top_n: ["top_k", "limit"] },
    clearance: "read",
    access: () => ({ url: client.url }),
    annotations: { idempotent: true, openWorld: true },
    available: client.hasKey,

    async run({ query, documents, model, top_n = TOP }, call) {
      const { count, list } = vendor.fields;
      const data = { model: model || vendor.model, query, documents, [count]: Math.min(top_n, documents.length) };
      const reply = await client.json<Record<string, Ranked[]>>({ path: "/rerank", data }, call);
      const ranked = reply[list];
      if (!Array.isArray(ranked)) throw client.failure(reply);
      return JSON.stringify(
        ranked.map(({ index, relevance_score: score }) => ({ index, text: documents[index], score })),
      );
    },
  });
}
