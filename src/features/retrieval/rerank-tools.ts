import { defineTool, objectOf, QUERY, QUERY_SYNONYMS, type Tool } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { clientFor } from "../../host/net/service.js";
import { RERANKERS, type Reranker, rerank } from "./rerank.js";

const TOP = 5;

export const rerankTools = (host: Host): Tool[] => RERANKERS.map((reranker) => rerankTool(reranker, host));

function rerankTool(reranker: Reranker, { settings }: Host): Tool {
  const client = clientFor(reranker, settings);
  return defineTool({
    name: reranker.name,
    description: `Rerank texts by their relevance to a query with ${reranker.title}. Gives [{index, text, score}], best first.`,
    parameters: objectOf(["query", "documents"], {
      ...QUERY.properties,
      documents: { type: "array", items: { type: "string" }, minItems: 1, maxItems: 1000 },
      model: { type: "string", description: `Default ${reranker.model}` },
      top_n: { type: "integer", minimum: 1, description: `Default ${TOP}` },
    }),
    synonyms: { query: QUERY_SYNONYMS, documents: ["docs", "texts", "passages"], top_n: ["top_k", "limit"] },
    clearance: "read",
    annotations: { idempotent: true, openWorld: true },
    ...client.withKey,

    async run({ query, documents, model, top_n = TOP }, call) {
      const request = { query, documents, model: model || reranker.model, top: top_n };
      const ranked = await rerank(reranker, request, settings, call);
      return JSON.stringify(
        ranked.map(({ index, relevance_score: score }) => ({ index, text: documents[index], score })),
      );
    },
  });
}
