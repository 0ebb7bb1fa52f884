import type { Tool } from "../../core/index.js";
import { defineTool, isRecord, NOTHING, objectOf, QUERY, QUERY_SYNONYMS, tryJson } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { clientFor } from "../../host/net/service.js";
import { variable } from "../../settings/settings.js";
import type { Feature } from "../feature.js";
import { googleCacheTools } from "./google-cache.js";
import { zapierTools } from "./zapier.js";

const WOLFRAM = {
  name: "wolfram",
  title: "Wolfram Alpha",
  baseUrl: "https://api.wolframalpha.com",
  keys: ["WOLFRAM_APP_ID"],
  keyIn: { query: "appid" },
};
const NO_ANSWER = 501;
const RAG = { name: "rag", title: "The RAG service", baseUrl: "" };
const [TOP, MAX_TOP] = [5, 32];

/** Outside services that have tools of their own. */
export const integrations: Feature = ({ host }) => ({
  tools: [wolframAlpha, zapierTools, googleCacheTools, retrieveContext].flatMap((make) => make(host)),
});

function wolframAlpha({ settings }: Host): Tool {
  const client = clientFor(WOLFRAM, settings);
  return defineTool({
    name: "wolfram_alpha",
    description: "Get a short answer from Wolfram Alpha: mathematics, science, units, dates and facts.",
    parameters: QUERY,
    synonyms: { query: [...QUERY_SYNONYMS, "expression"] },
    clearance: "read",
    annotations: { openWorld: true },
    ...client.withKey,

    async run({ query }, call) {
      const request = { path: "/v1/result", query: { i: query }, expected: NO_ANSWER };
      const { status, text } = await client.send(request, call);
      return status === NO_ANSWER ? "Wolfram Alpha has no short answer. Try a simpler wording." : text;
    },
  });
}

interface Chunk {
  text?: string;
  score?: number;
  source?: string;
}

function retrieveContext({ settings }: Host): Tool {
  const client = clientFor(RAG, settings, { baseUrl: variable(settings.env, "RAG_BASE_URL")?.trim() });
  return defineTool({
    name: "retrieve_context",
    description: "Retrieve the passages most relevant to a query from the user's remote RAG index.",
    parameters: objectOf(["query"], {
      ...QUERY.properties,
      top_k: { type: "integer", minimum: 1, description: `Default ${TOP}, at most ${MAX_TOP}` },
    }),
    aliases: ["retrieve", "rag", "context_search", "semantic_search"],
    synonyms: { query: QUERY_SYNONYMS, top_k: ["top_n", "limit", "k"] },
    clearance: "read",
    access: () => ({ url: client.url }),
    annotations: { idempotent: true, openWorld: true },
    available: client.url !== "",
    needs: "an address in HANDLOOM_RAG_BASE_URL",

    async run({ query, top_k = TOP }, call) {
      const { text } = await client.send({ path: "/v1/query", data: { query, top_k: Math.min(top_k, MAX_TOP) } }, call);
      const reply = tryJson(text);
      // A service with a shape of its own is still of use to a model.
      if (!isRecord(reply) || !Array.isArray(reply.results) || !reply.results.every(hasText)) return text || NOTHING;
      const passages = reply.results.map(describe);
      if (top_k > MAX_TOP && passages.length === MAX_TOP) passages.push(`[A call gives at most ${MAX_TOP} passages.]`);
      return passages.join("\n\n") || NOTHING;
    },
  });
}

function hasText(result: unknown): boolean {
  return isRecord(result) && typeof result.text === "string";
}

function describe({ text, score, source }: Chunk, index: number): string {
  const heading = [`${index + 1}.`, source, typeof score === "number" && `(score ${score.toFixed(3)})`];
  return `${heading.filter(Boolean).join(" ")}\n${text}`;
}
