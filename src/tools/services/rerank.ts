import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { RERANKERS, type Reranker, rerank } from "../../services/retrieval/rerank.js";
import { clientFor } from "../../services/web/service.js";
import { QUERY, QUERY_SYNONYMS } from "../web/shared.js";

const TOP = 5;

export const rerankers = RERANKERS.map((vendor) => (host: Host) => rerankTool(vendor, host));

function rerankTool(vendor: Reranker, { settings }: Host): Tool {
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
      const ranked = await rerank(
        vendor,
        { query, documents, model: model || vendor.model, top: top_n },
        settings,
        call,
      );
      return JSON.stringify(
        ranked.map(({ index, relevance_score: score }) => ({ index, text: documents[index], score })),
      );
    },
  });
}
