import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { clientFor } from "../../services/web/service.js";
import { millisecondsOf } from "../web/shared.js";
import { type CachedContent, describeCache, GOOGLE_CACHE } from "./vendors.js";

export function googleCacheCreate({ settings }: Host): Tool {
  const client = clientFor(GOOGLE_CACHE, settings);
  return defineTool({
    name: "google_cache_create",
    description: "Store text as cached content for a Gemini model.",
    parameters: {
      type: "object",
      properties: {
        model: { type: "string", minLength: 1 },
        content: { type: "string", minLength: 1 },
        ttl: { type: "string", description: "Default 1h" },
      },
      required: ["model", "content"],
    },
    synonyms: { content: ["text", "contents"] },
    clearance: "exec",
    access: () => ({ url: client.url }),
    annotations: { openWorld: true, unwatched: true },
    available: client.hasKey,

    async run({ model, content, ttl = "1h" }, call) {
      const data = {
        model: `models/${model.replace(/^(models|google)\//, "")}`,
        contents: [{ role: "user", parts: [{ text: content }] }],
        ttl: `${Math.ceil(millisecondsOf(ttl) / 1000)}s`,
      };
      return describeCache(await client.json<CachedContent>({ path: "/cachedContents", data }, call));
    },
  });
}
