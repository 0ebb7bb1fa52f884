import { defineTool, type Tool } from "../../../core/tool.js";
import type { Host } from "../../../host/host.js";
import { checkKey } from "../limits.js";
import { KEY, KEY_SYNONYMS, kvOf } from "./shared.js";

export const kvDelete = (host: Host): Tool =>
  defineTool({
    name: "kv_delete",
    description: "Delete a key of your key-value store, which also releases a lock.",
    parameters: { type: "object", properties: { key: KEY }, required: ["key"] },
    synonyms: { key: KEY_SYNONYMS },
    clearance: "write",
    annotations: { unwatched: true, idempotent: true },

    async run({ key }) {
      await kvOf(host).delete(checkKey(key));
      return JSON.stringify({ ok: true });
    },
  });
