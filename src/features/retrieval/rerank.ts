import { type Call, ToolError } from "../../core/index.js";
import { clientFor, type Service } from "../../host/net/service.js";
import type { Settings } from "../../settings/settings.js";

export interface Reranker extends Service {
  model: string;
  /** The vendor's name for the number of results, and for their list. */
  fields: { count: string; list: string };
}

interface Ranked {
  index: number;
  relevance_score: number;
}

export const COHERE: Reranker = {
  name: "cohere_rerank",
  title: "Cohere",
  baseUrl: "https://api.cohere.com/v2",
  keys: ["COHERE_API_KEY"],
  model: "rerank-v3.5",
  fields: { count: "top_n", list: "results" },
};

export const RERANKERS: Reranker[] = [
  COHERE,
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

export interface Reranking {
  query: string;
  documents: string[];
  model: string;
  /** How many results are wanted. The default is all. */
  top?: number;
}

/** The best documents, best first. */
export async function rerank(
  reranker: Reranker,
  { query, documents, model, top }: Reranking,
  settings: Settings,
  call: Call,
): Promise<Ranked[]> {
  const client = clientFor(reranker, settings);
  if (!client.hasKey) throw new ToolError(`${reranker.title} needs a key. Set ${reranker.keys?.[0]}.`);
  const data = { model, query, documents, [reranker.fields.count]: top && Math.min(top, documents.length) };
  const reply = await client.json<Record<string, Ranked[]>>({ path: "/rerank", data }, call);
  const ranked = reply[reranker.fields.list];
  if (!Array.isArray(ranked)) throw client.failure(reply);
  return ranked;
}
