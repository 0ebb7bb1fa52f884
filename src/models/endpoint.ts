import { lazy, UsageError } from "../core/index.js";
import { isLoopback } from "../host/net/proxy.js";
import type { Settings } from "../settings/settings.js";
import { type Backend, CUSTOM_KEY, HOSTED_BACKENDS, HOSTED_KEYS, keyNameIn, type WireFormat } from "./backends.js";

/** Where a backend listens, and the key that may be sent there. */
export interface ModelServer {
  backend: string;
  format: WireFormat;
  baseUrl: string;
  apiKey?: string;
  /** The variable to name when the server refuses the key. */
  keyName?: string;
  /** The user's own, and a key that does not go in its format's usual header. */
  headers?: Record<string, string>;
  sessionHeader?: string;
  /** For credentials that expire. It gives the headers for one request, from new credentials if `renew` is set. */
  authorize?(request: Unsigned, renew: boolean): Promise<Record<string, string>>;
}

export interface Unsigned {
  method: string;
  url: URL;
  body?: string | Buffer[];
  signal: AbortSignal;
}

/** One model on a server. */
export interface Endpoint extends ModelServer {
  name: string;
  contextTokens: number;
  outputTokens?: number;
}

const VERSION_PATHS = { chat: "/v1", responses: "/v1", anthropic: "/v1", google: "/v1beta", ollama: "" };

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

  const custom = !baseUrl || isLoopback(url) ? backend.custom : undefined;
  const format = backend.custom?.format ?? (speaksResponses(backend, url, baseUrl) ? "responses" : backend.format);
  const sessionHeader = backend.sessionHeader ?? named?.sessionHeader ?? (named ? undefined : "x-session-affinity");
  const server = { backend: name, format, baseUrl: url.href, headers: headersOf(name, custom), sessionHeader };
  if (custom?.api_key_command) return withKeyCommand(server, custom.api_key_command, settings);

  const keyName = keyNameIn(settings, keys);
  if (!keyName && (named || (!baseUrl && keys.length > 0))) {
    const wanted = keys.find((key) => key !== CUSTOM_KEY);
    throw new UsageError(`The ${name} backend has no key for ${url.host}. Set ${wanted}, or choose another --backend.`);
  }
  return { ...server, apiKey: keyName && readKey(keyName, settings.env[keyName]), keyName: keyName ?? keys[0] };
}

/** Over chat completions, OpenAI's newer models take tools only with their reasoning off. A base URL says which is meant. */
function speaksResponses({ format }: Backend, { hostname, pathname }: URL, baseUrl?: string): boolean {
  return format === "chat" && (pathname.endsWith("/responses") || (!baseUrl && hostname === "api.openai.com"));
}

export function readKey(source: string, text = ""): string {
  if (!/[^ -~]/.test(text.trim())) return text.trim();
  throw new UsageError(`${source} holds a line break or another character that no key has. Set it again.`);
}

/** In lower case, so that one of the user's takes the place of ours. */
export function headersOf(backend: string, custom: Backend["custom"]): Record<string, string> {
  const entries = Object.entries(custom?.headers ?? {}).map(([name, value]) => {
    if (!/^[\w.-]+$/.test(name)) throw new UsageError(`"${name}" in [providers.${backend}] is not a header's name.`);
    return [name.toLowerCase(), readKey(`The header ${name} of [providers.${backend}]`, value)];
  });
  return Object.fromEntries(entries);
}

export function withKeyCommand(server: ModelServer, command: string, settings: Settings): ModelServer {
  const keyName = `the api_key_command of [providers.${server.backend}]`;
  const source = lazy(async () => (await import("./credentials.js")).commandKey(command, keyName, settings));
  return {
    ...server,
    keyName,
    authorize: async ({ signal }, renew) =>
      keyHeader(server.format, readKey(`The output of ${keyName}`, await (await source())(signal, renew))),
  };
}

export function parseUrl(text: string, backend: string): URL {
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

export function keyHeader(format: WireFormat, key?: string): Record<string, string> {
  if (!key) return {};
  if (format === "anthropic") return { "x-api-key": key };
  return format === "google" ? { "x-goog-api-key": key } : { authorization: `Bearer ${key}` };
}
