import { ToolError } from "../../../core/errors.js";
import { defineTool, type Tool } from "../../../core/tool.js";
import type { Host } from "../../../host/host.js";
import { KEY, KEY_SYNONYMS, keyOf, memoryOf } from "./shared.js";

export const memoryDelete = (host: Host): Tool =>
  defineTool({
    name: "memory_delete",
    description: "Remove a fact from this project's memory.",
    parameters: { type: "object", properties: { key: KEY }, required: ["key"] },
    aliases: ["forget"],
    synonyms: { key: KEY_SYNONYMS },
    clearance: "write",
    annotations: { unwatched: true, idempotent: true },

    async run(args) {
      const key = keyOf(host, args.key);
      if (await memoryOf(host).delete(key)) return `Deleted ${key}.`;
      throw new ToolError(`No fact has the key ${key}. Find its exact key with memory_search or memory_list.`);
    },
  });
