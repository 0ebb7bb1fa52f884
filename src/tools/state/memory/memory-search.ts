import { defineTool, type Tool } from "../../../core/tool.js";
import type { Host } from "../../../host/host.js";
import { firstThatFit } from "../limits.js";
import { lineOf, memoryOf } from "./shared.js";

const MAX_HITS = 50;

export const memorySearch = (host: Host): Tool =>
  defineTool({
    name: "memory_search",
    description: "Find facts in this project's memory whose key or value holds a text, in any letter case.",
    parameters: { type: "object", properties: { query: { type: "string", maxLength: 256 } }, required: ["query"] },
    aliases: ["recall"],
    synonyms: { query: ["q", "text", "term", "search", "key"] },
    clearance: "read",

    async run({ query }, { pageBytes }) {
      const hits = await memoryOf(host).search(query.trim(), MAX_HITS + 1);
      if (hits.length === 0) return "No fact matches. Try one word, or memory_list.";
      const lines = firstThatFit(hits.slice(0, MAX_HITS).map(lineOf), pageBytes, String);
      if (lines.length < hits.length) lines.push("[Older facts match too. Narrow the query.]");
      return { text: lines.join("\n"), paged: true };
    },
  });
