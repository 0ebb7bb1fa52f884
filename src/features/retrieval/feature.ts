import { defineTool, objectOf, type Tool, type UserCommand } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import type { Feature } from "../feature.js";
import { rerankTools } from "./rerank-tools.js";
import { EMBEDDING_BACKENDS } from "./settings.js";

const USUAL_HITS = 5;
const MAX_HITS = 50;

const MODEL = {
  model: { type: "string", description: "Usually left out" },
  backend: { type: "string", enum: EMBEDDING_BACKENDS, description: "Usually left out" },
} as const;

const COLLECTION_SYNONYMS = ["collection_name", "name", "index"];

export const retrieval: Feature = ({ host }) => ({
  tools: [embeddingVectorize(host), embeddingSearch(host), ...rerankTools(host)],
  kinds: async () => [(await import("./kind.js")).embedding],
  commands: [collectionsCommand(host)],
});

const collectionsCommand = (host: Host): UserCommand => ({
  name: "collections",
  description: "Show the collections for search by meaning; or drop NAME",
  async run(input) {
    const { describeCollections, dropCollection, openCollection } = await import("./collections.js");
    const { signal } = new AbortController();
    if (!input.trim()) return { text: await describeCollections(host, signal) };
    const name = /^drop\s+(.+)$/i.exec(input.trim())?.[1];
    if (!name) return { text: "Use /collections, or /collections drop NAME." };
    return { text: await dropCollection(openCollection(name, host, signal)) };
  },
});

const embeddingVectorize = (host: Host): Tool =>
  defineTool({
    name: "embedding_vectorize",
    description:
      "Index texts, files or folders, documents too, into a collection for embedding_search. A rerun embeds only what changed.",
    parameters: objectOf([], {
      texts: { type: "array", items: { type: "string" }, maxItems: 50_000 },
      paths: { type: "array", items: { type: "string" }, description: "Files or folders" },
      glob: { type: "string", description: "Such as *.md" },
      collection: { type: "string" },
      drop: { type: "boolean", description: "Delete the collection first" },
      ...MODEL,
    }),
    synonyms: {
      texts: ["text", "input", "inputs", "documents", "content"],
      paths: ["path", "file", "files", "file_path", "folder", "dir", "directory", "source"],
      glob: ["pattern", "file_pattern", "include"],
      collection: COLLECTION_SYNONYMS,
    },
    mend(args) {
      // Models write `docs/*.md` as a path.
      const [, folder, pattern] = /^([^*]*\/)?(.*\*.*)$/.exec(args.paths?.[0] ?? "") ?? [];
      if (!pattern || args.paths?.length !== 1 || args.glob) return args;
      return { ...args, paths: [folder ?? "."], glob: folder ? `./${pattern}` : pattern };
    },
    clearance: "write",
    access: ({ paths }) => ({ reads: paths }),
    annotations: { idempotent: true, unwatched: true },
    lean: true,

    async run({ texts, paths, glob, collection, drop, model, backend }, call) {
      const { vectorize } = await import("./vectorize.js");
      return vectorize({ texts, paths, glob, collection, drop, model, backend }, host, call);
    },
  });

const embeddingSearch = (host: Host): Tool =>
  defineTool({
    name: "embedding_search",
    description:
      "Find passages by meaning in a collection of embedding_vectorize. With no query, list the collections.",
    parameters: objectOf([], {
      query: { type: "string", maxLength: 8000 },
      collection: { type: "string" },
      limit: { type: "integer", minimum: 1, description: `Default ${USUAL_HITS}` },
      ...MODEL,
    }),
    synonyms: {
      query: ["q", "text", "question", "search"],
      collection: COLLECTION_SYNONYMS,
      limit: ["top_k", "k", "max_results"],
    },
    clearance: "read",
    lean: true,

    async run({ query, collection, limit = USUAL_HITS, model, backend }, call) {
      if (!query?.trim()) {
        const { describeCollections } = await import("./collections.js");
        return describeCollections(host, call.signal);
      }
      const { searchByMeaning } = await import("./search.js");
      return searchByMeaning({ query, collection, limit: Math.min(limit, MAX_HITS), model, backend }, host, call);
    },
  });
