import { UsageError } from "../core/index.js";
import { isLoopback } from "../host/net/proxy.js";
import type { Settings } from "../settings/settings.js";
import { type Backend, CUSTOM_KEY, HOSTED_BACKENDS, HOSTED_KEYS, keyNameIn } from "./backends.js";

/** Where a backend listens, and the key that may be sent there. */
export interface ModelServer {
  backend: string;
  baseUrl: string;
  apiKey?: string;
  /** The variable to name when the server refuses the key. */
  keyName?: string;
}

/** One model on a server. */
export interface Endpoint extends ModelServer {
  name: string;
  contextTokens: number;
}

const VERSION_PATHS = { openai: "/v1", anthropic: "/v1", google: "/v1beta", ollama: "" };

/** Finds a backend's address and key. `baseUrl` points it somewhere else. */
export function locateServer(name: string, backend: Backend, settings: Settings, baseUrl?: string): ModelServer {
  const url = parseUrl(baseUrl ?? backend.baseUrl, name);
  const path = url.pathname.replace(
    backend.format === "ollama" ? /(\/v1|\/api)?\/*$/ : /(\/chat\/completions)?\/*$/,
    "",
  );
  url.pathname = path || VERSION_PATHS[backend.format];

  const named = Object.values(HOSTED_BACKENDS).find((known) =>
    `.${url.hostname}`.endsWith(`.${new URL(known.baseUrl).hostname}`),
  );
  // A backend's key goes to its own host, to this machine, or where a [providers] entry sends it by name.
  const isEntrusted = !named && (!baseUrl || isLoopback(url));
  const keys = [
    ...(baseUrl ? [CUSTOM_KEY] : []),
    ...backend.keys.filter((key) => isEntrusted || !HOSTED_KEYS.includes(key)),
    ...(named?.keys ?? []),
  ];

  const keyName = keyNameIn(settings, keys);
  if (!keyName && (named || (!baseUrl && keys.length > 0))) {
    const wanted = keys.find((key) => key !== CUSTOM_KEY);
    throw new UsageError(`The ${name} backend has no key for ${url.host}. Set ${wanted}, or choose another --backend.`);
  }
  const apiKey = keyName && settings.env[keyName]?.trim();
  if (apiKey && /[^ -~]/.test(apiKey)) {
    throw new UsageError(`${keyName} holds a line break or another character that no key has. Set it again.`);
  }
  return { backend: name, baseUrl: url.href, apiKey, keyName: keyName ?? keys[0] };
}

function parseUrl(text: string, backend: string): URL {
  if (/^https?:\/\//i.test(text.trim()) && URL.canParse(text)) return new URL(text);
  throw new UsageError(`The address of ${backend}, "${text}", is not a URL. Write it like http://localhost:8080/v1.`);
}

/** A path below the base URL, which keeps any query of its own, as Azure's has. */
export function urlOf(server: ModelServer, path: string): URL {
  const url = new URL(server.baseUrl);
  const [pathname, query] = path.split("?");
  url.pathname = url.pathname.replace(/\/(responses)?$/, "") + pathname;
  if (query) for (const [key, value] of new URLSearchParams(query)) url.searchParams.set(key, value);
  return url;
}

export function bearer({ apiKey }: ModelServer): Record<string, string> {
  return apiKey ? { authorization: `Bearer ${apiKey}` } : {};
}
