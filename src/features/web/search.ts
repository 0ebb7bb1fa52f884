import { type Call, ToolError } from "../../core/index.js";
import { type ClientOptions, clientFor, type Service, type ServiceClient } from "../../host/net/service.js";
import type { Settings } from "../../settings/settings.js";
import type { WebHit } from "./hits.js";

/** The most that Tavily and Brave give. */
export const MAX_HITS = 20;

interface Provider extends Omit<Service, "name"> {
  search(client: ServiceClient, query: string, count: number, call: Call): Promise<WebHit[]>;
}

const PROVIDERS = {
  duckduckgo: {
    title: "DuckDuckGo",
    baseUrl: "https://html.duckduckgo.com",
    search: async (client, query, _count, call) => (await import("./duckduckgo.js")).search(client, query, call),
  },
  tavily: {
    title: "Tavily",
    baseUrl: "https://api.tavily.com",
    keys: ["TAVILY_API_KEY"],
    async search(client, query, count, call) {
      type Reply = { results?: { title: string; url: string; content?: string }[] };
      const { results = [] } = await client.json<Reply>({ path: "/search", data: { query, max_results: count } }, call);
      return results.map(({ title, url, content }) => ({ title, url, snippet: content ?? "" }));
    },
  },
  brave: {
    title: "Brave Search",
    baseUrl: "https://api.search.brave.com",
    keys: ["BRAVE_API_KEY", "BRAVE_SEARCH_API_KEY"],
    keyIn: { header: "x-subscription-token" },
    async search(client, q, count, call) {
      type Reply = { web?: { results: { title: string; url: string; description?: string }[] } };
      const query = { q, count, text_decorations: false };
      const { web } = await client.json<Reply>({ path: "/res/v1/web/search", query }, call);
      return (web?.results ?? []).map(({ title, url, description }) => ({ title, url, snippet: description ?? "" }));
    },
  },
  bing: {
    title: "Bing",
    baseUrl: "https://api.bing.microsoft.com",
    keys: ["BING_API_KEY"],
    keyIn: { header: "ocp-apim-subscription-key" },
    retired:
      "Microsoft retired this API on 2025-08-11; its successor is Grounding with Bing in Azure AI Agents. " +
      "Choose another search provider.",
    async search(client, q, count, call) {
      type Reply = { webPages?: { value: { name: string; url: string; snippet?: string }[] } };
      const { webPages } = await client.json<Reply>({ path: "/v7.0/search", query: { q, count } }, call);
      return (webPages?.value ?? []).map(({ name, url, snippet }) => ({ title: name, url, snippet: snippet ?? "" }));
    },
  },
} satisfies Record<string, Provider>;

export type ProviderName = keyof typeof PROVIDERS;

export interface Searcher {
  provider: ProviderName;
  url: string;
  search(query: string, count: number | undefined, call: Call): Promise<WebHit[]>;
}

export function isProvider(name: string): name is ProviderName {
  return Object.hasOwn(PROVIDERS, name);
}

/** The provider asked for, else that of `[web.search]`, else the first `[[search]]`, else DuckDuckGo. */
export function searcherFor(settings: Settings, options: ClientOptions & { provider?: ProviderName } = {}): Searcher {
  const own = settings.web.search;
  const usual = own.provider ?? settings.search[0]?.provider ?? "duckduckgo";
  const name = options.provider ?? usual;
  const provider: Provider = PROVIDERS[name];
  // A key goes only to the provider that it was written for.
  const listed = settings.search.find((entry) => entry.provider === name);
  const keys = [options.key, name === usual ? own.api_key : undefined, settings.env[listed?.api_key_env ?? ""]];
  const key = provider.keys && keys.find(Boolean);
  const client = clientFor({ name, ...provider }, settings, { baseUrl: listed?.base_url, ...options, key });

  return {
    provider: name,
    url: client.url,
    async search(query, wanted, call) {
      if (provider.keys && !client.hasKey) {
        const variable = listed?.api_key_env ?? provider.keys[0];
        throw new ToolError(`${provider.title} needs a key. ${provider.retired ?? `Set ${variable}.`}`);
      }
      const count = Math.min(Math.max(wanted ?? own.max_results, 1), MAX_HITS);
      return (await provider.search(client, query, count, call)).slice(0, count);
    },
  };
}
