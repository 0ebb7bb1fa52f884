import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { clientFor } from "../../services/web/service.js";
import { GOOGLE_CACHE } from "./vendors.js";

export function googleCacheDelete({ settings }: Host): Tool {
  const client = clientFor(GOOGLE_CACHE, settings);
  return defineTool({
    name: "google_cache_delete",
    description: "Delete cached content of a Gemini model.",
    parameters: {
      type: "object",
      properties: { name: { type: "string", pattern: "^(cachedContents/)?[\\w-]+$" } },
      required: ["name"],
    },
    synonyms: { name: ["id", "cache_name"] },
    clearance: "exec",
    access: () => ({ url: client.url }),
    preview: async ({ name }) => name,
    annotations: { idempotent: true, openWorld: true, unwatched: true },
    available: client.hasKey,

    async run({ name }, call) {
      const whole = name.includes("/") ? name : `cachedContents/${name}`;
      await client.send({ method: "DELETE", path: `/${whole}` }, call);
      return `Deleted ${whole}.`;
    },
  });
}
