import { defineTool, durationArgument, objectOf, type Tool } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { clientFor, GOOGLE } from "../../host/net/service.js";

const MAX_PAGES = 10;

interface CachedContent {
  name: string;
  model?: string;
  expireTime?: string;
  usageMetadata?: { totalTokenCount?: number };
}

interface Reply {
  cachedContents?: CachedContent[];
  nextPageToken?: string;
}

export function googleCacheTools({ settings }: Host): Tool[] {
  const client = clientFor({ ...GOOGLE, name: "google_cache" }, settings);

  const create = defineTool({
    name: "google_cache_create",
    description: "Store text as cached content for a Gemini model.",
    parameters: objectOf(["model", "content"], {
      model: { type: "string", minLength: 1 },
      content: { type: "string", minLength: 1 },
      ttl: { type: "string", description: "Default 1h" },
    }),
    synonyms: { content: ["text", "contents"] },
    clearance: "exec",
    annotations: { openWorld: true, unwatched: true },

    async run({ model, content, ttl = "1h" }, call) {
      const data = {
        model: `models/${model.replace(/^(models|google)\//, "")}`,
        contents: [{ role: "user", parts: [{ text: content }] }],
        ttl: `${Math.ceil(durationArgument(ttl) / 1000)}s`,
      };
      return describeCache(await client.json<CachedContent>({ path: "/cachedContents", data }, call));
    },
  });

  const list = defineTool({
    name: "google_cache_list",
    description: "List the cached contents of Gemini models.",
    parameters: { type: "object", properties: {} },
    clearance: "read",
    annotations: { idempotent: true, openWorld: true },

    async run(_args, call) {
      const lines: string[] = [];
      let pageToken: string | undefined;
      for (let page = 0; page < MAX_PAGES; page++) {
        const reply = await client.json<Reply>({ path: "/cachedContents", query: { pageSize: 1000, pageToken } }, call);
        lines.push(...(reply.cachedContents ?? []).map(describeCache));
        pageToken = reply.nextPageToken;
        if (!pageToken) return lines.join("\n") || "There is no cached content.";
      }
      return [...lines, `[There are more than these ${lines.length}.]`].join("\n");
    },
  });

  const remove = defineTool({
    name: "google_cache_delete",
    description: "Delete cached content of a Gemini model.",
    parameters: objectOf(["name"], { name: { type: "string", pattern: "^(cachedContents/)?[\\w-]+$" } }),
    synonyms: { name: ["id", "cache_name"] },
    clearance: "exec",
    preview: async ({ name }) => name,
    annotations: { idempotent: true, openWorld: true, unwatched: true },

    async run({ name }, call) {
      const whole = name.includes("/") ? name : `cachedContents/${name}`;
      await client.send({ method: "DELETE", path: `/${whole}` }, call);
      return `Deleted ${whole}.`;
    },
  });

  return [create, list, remove].map((tool) => ({ ...tool, ...client.withKey }));
}

function describeCache({ name, model, expireTime, usageMetadata }: CachedContent): string {
  const tokens = usageMetadata?.totalTokenCount;
  return [name, model, tokens && `${tokens} tokens`, expireTime && `expires ${expireTime}`].filter(Boolean).join(", ");
}
