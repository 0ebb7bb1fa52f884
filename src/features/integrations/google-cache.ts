// The services that several tools share.

import { defineTool, durationArgument, objectOf, type Tool } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { clientFor, GOOGLE, type Service } from "../../host/net/service.js";

export const ZAPIER: Service = {
  name: "zapier",
  title: "Zapier NLA",
  baseUrl: "https://nla.zapier.com/api/v1",
  keys: ["ZAPIER_NLA_API_KEY"],
  keyIn: { header: "x-api-key" },
  retired: "Zapier has retired this API; its successor is Zapier MCP, which can be added under [mcp.servers].",
};

const GOOGLE_CACHE: Service = { ...GOOGLE, name: "google_cache" };

export interface CachedContent {
  name: string;
  model?: string;
  expireTime?: string;
  usageMetadata?: { totalTokenCount?: number };
}

function describeCache({ name, model, expireTime, usageMetadata }: CachedContent): string {
  const tokens = usageMetadata?.totalTokenCount;
  return [name, model, tokens && `${tokens} tokens`, expireTime && `expires ${expireTime}`].filter(Boolean).join(", ");
}

export function googleCacheCreate({ settings }: Host): Tool {
  const client = clientFor(GOOGLE_CACHE, settings);
  return defineTool({
    name: "google_cache_create",
    description: "Store text as cached content for a Gemini model.",
    parameters: objectOf(["model", "content"], {
      model: { type: "string", minLength: 1 },
      content: { type: "string", minLength: 1 },
      ttl: { type: "string", description: "Default 1h" },
    }),
    synonyms: { content: ["text", "contents"] },
    clearance: "exec",
    access: () => ({ url: client.url }),
    annotations: { openWorld: true, unwatched: true },
    available: client.hasKey,

    async run({ model, content, ttl = "1h" }, call) {
      const data = {
        model: `models/${model.replace(/^(models|google)\//, "")}`,
        contents: [{ role: "user", parts: [{ text: content }] }],
        ttl: `${Math.ceil(durationArgument(ttl) / 1000)}s`,
      };
      return describeCache(await client.json<CachedContent>({ path: "/cachedContents", data }, call));
    },
  });
}

const MAX_PAGES = 10;

interface Reply {
  cachedContents?: CachedContent[];
  nextPageToken?: string;
}

export function googleCacheList({ settings }: Host): Tool {
  const client = clientFor(GOOGLE_CACHE, settings);
  return defineTool({
    name: "google_cache_list",
    description: "List the cached contents of Gemini models.",
    parameters: { type: "object", properties: {} },
    clearance: "read",
    access: () => ({ url: client.url }),
    annotations: { idempotent: true, openWorld: true },
    available: client.hasKey,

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
}

export function googleCacheDelete({ settings }: Host): Tool {
  const client = clientFor(GOOGLE_CACHE, settings);
  return defineTool({
    name: "google_cache_delete",
    description: "Delete cached content of a Gemini model.",
    parameters: objectOf(["name"], { name: { type: "string", pattern: "^(cachedContents/)?[\\w-]+$" } }),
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
