import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { COLLECTION_SYNONYMS, MODEL } from "./shared.js";

const USUAL_HITS = 5;
const MAX_HITS = 50;

export const embeddingSearch = (host: Host): Tool =>
  defineTool({
    name: "embedding_search",
    description:
      "Find passages by meaning in a collection of embedding_vectorize. With no query, list the collections.",
    parameters: {
      type: "object",
      properties: {
        query: { type: "string", maxLength: 8000 },
        collection: { type: "string" },
        limit: { type: "integer", minimum: 1, description: `Default ${USUAL_HITS}` },
        ...MODEL,
      },
    },
    synonyms: {
      query: ["q", "text", "question", "search"],
      collection: COLLECTION_SYNONYMS,
      limit: ["top_k", "k", "max_results"],
    },
    clearance: "read",
    lean: true,

    async run({ query, collection, limit = USUAL_HITS, model, backend }, call) {
      if (!query?.trim()) {
        const { describeCollections } = await import("../../services/retrieval/collections.js");
        return describeCollections(host, call.signal);
      }
      const { searchByMeaning } = await import("../../services/retrieval/search.js");
      return searchByMeaning({ query, collection, limit: Math.min(limit, MAX_HITS), model, backend }, host, call);
    },
  });
