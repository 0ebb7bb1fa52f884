// The services that several tools share.

import type { Service } from "../../services/web/service.js";
import { GOOGLE } from "../../services/web/vendors.js";

export const ZAPIER: Service = {
  name: "zapier",
  title: "Zapier NLA",
  baseUrl: "https://nla.zapier.com/api/v1",
  keys: ["ZAPIER_NLA_API_KEY"],
  keyIn: { header: "x-api-key" },
  retired: "Zapier has retired this API; its successor is Zapier MCP, which can be added under [mcp.servers].",
};

export const GOOGLE_CACHE: Service = { ...GOOGLE, name: "google_cache" };

export interface CachedContent {
  name: string;
  model?: string;
  expireTime?: string;
  usageMetadata?: { totalTokenCount?: number };
}

export function describeCache({ name, model, expireTime, usageMetadata }: CachedContent): string {
  const tokens = usageMetadata?.totalTokenCount;
  return [name, model, tokens && `${tokens} tokens`, expireTime && `expires ${expireTime}`].filter(Boolean).join(", ");
}
