import { ToolError } from "../../../core/errors.js";
import { defineTool, type Tool } from "../../../core/tool.js";
import type { Host } from "../../../host/host.js";
import { checkSize } from "../limits.js";
import { KEY, KEY_SYNONYMS, keyOf, memoryOf } from "./shared.js";

const MAX_VALUE_BYTES = 4096;

export const memorySave = (host: Host): Tool =>
  defineTool({
    name: "memory_save",
    description: "Save a lasting fact about this project for later sessions. The same key replaces it.",
    parameters: { type: "object", properties: { key: KEY, value: { type: "string" } }, required: ["key", "value"] },
    aliases: ["remember", "memorize"],
    synonyms: { key: KEY_SYNONYMS, value: ["fact", "content", "text"] },
    clearance: "write",
    annotations: { unwatched: true, idempotent: true },
    advertised: true,
    preview: async ({ key, value }) => `${key}: ${value}`,

    async run(args, { turn }) {
      checkSize("value", args.value, MAX_VALUE_BYTES, "Save the gist, or put the text in a file and save its path.");
      const key = keyOf(host, args.key);
      const text = args.value.replaceAll("\0", "").trim();
      if (!key || !text) throw new ToolError("A fact needs a key and a value. To remove one, use memory_delete.");
      const value = host.secrets.redact(text);
      await memoryOf(host).save({ key, value, session: turn.session });
      return value === text ? `Saved ${key}.` : `Saved ${key}, with its secrets masked.`;
    },
  });
