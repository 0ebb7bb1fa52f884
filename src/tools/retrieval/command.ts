import type { UserCommand } from "../../core/feature.js";
import type { Host } from "../../host/host.js";

export const collectionsCommand = (host: Host): UserCommand => ({
  name: "collections",
  description: "Show the collections for search by meaning; or drop NAME",
  async run(input) {
    const { describeCollections, dropCollection, openCollection } = await import(
      "../../services/retrieval/collections.js"
    );
    const { signal } = new AbortController();
    if (!input.trim()) return { text: await describeCollections(host, signal) };
    const name = /^drop\s+(.+)$/i.exec(input.trim())?.[1];
    if (!name) return { text: "Use /collections, or /collections drop NAME." };
    return { text: await dropCollection(openCollection(name, host, signal)) };
  },
});
