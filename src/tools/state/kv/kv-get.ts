import { defineTool, type Tool } from "../../../core/tool.js";
import type { Host } from "../../../host/host.js";
import { checkKey } from "../limits.js";
import { KEY, KEY_SYNONYMS, readFresh } from "./shared.js";

export const kvGet = (host: Host): Tool =>
  defineTool({
    name: "kv_get",
    description: "Read a key of your key-value store. The value is null if the key is absent or has expired.",
    parameters: { type: "object", properties: { key: KEY }, required: ["key"] },
    synonyms: { key: KEY_SYNONYMS },
    clearance: "read",
    memo: "turn",

    async run({ key }) {
      const { entries, isFresh } = await readFresh(host, async (kv) => {
        const entry = await kv.get(checkKey(key));
        return entry ? [entry] : [];
      });
      return { text: JSON.stringify({ value: entries[0]?.value ?? null }), empty: entries.length === 0, isFresh };
    },
  });
