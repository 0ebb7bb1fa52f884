import type { Host } from "../../host/host.js";
import type { Feature, UserCommand } from "../feature.js";
import { rerankers } from "./rerank-tools.js";
import { embeddingSearch, embeddingVectorize } from "./tools.js";

export const retrieval: Feature = ({ host }) => ({
  tools: [embeddingVectorize, embeddingSearch, ...rerankers].map((make) => make(host)),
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
