// The one way in which the clients of outside services send a request and word a failure.

import { type Call, formatBytes, isRecord, summarise, type Tool, ToolError, tryJson } from "../../core/index.js";
import type { Settings } from "../../settings/settings.js";
import { formOf, type Headers, multipartOf, payloadOf } from "./headers.js";
import { NetworkError, request, type WebResponse } from "./request.js";

const TIMEOUT_MS = 30_000;
const MAX_BYTES = 10_000_000;
/** Where vendors put what went wrong, at any depth. */
const MESSAGE_KEYS = ["message", "info", "error", "errors", "detail"];

export interface Service {
  /** Its name in `[services.NAME]`. */
  name: string;
  title: string;
  baseUrl: string;
  /** The variables that may hold its key. */
  keys?: string[];
  /** How the key is sent. The default is as a bearer token. */
  keyIn?: { header: string } | { query: string };
  /** For a service that has been shut down: what to use instead. It ends every error. */
  retired?: string;
  /** What lifts its rate limit. */
  whenLimited?: string;
}

export interface ServiceRequest {
  path: string;
  /** The default is GET, or POST with `data`. */
  method?: string;
  query?: Record<string, unknown>;
  /** Sent as JSON, but for text and a `FormData`. */
  data?: unknown;
  headers?: Headers;
  /** A failing status that is an answer all the same. */
  expected?: number;
}

export interface ServiceClient {
  url: string;
  hasKey: boolean;
  /** For a tool that reaches the service, and exists only with its key. */
  withKey: Pick<Tool, "available" | "needs"> & { access(): { url: string } };
  send(request: ServiceRequest, call: Call): Promise<{ status: number; text: string }>;
  json<Reply>(request: ServiceRequest, call: Call): Promise<Reply>;
  /** For a failure that came with status 200. `said` is the vendor's text or error object. */
  failure(said: unknown): ToolError;
}

/** Each beats what the settings and the environment say. A `timeoutMs` of 0 leaves the limit to the call's signal. */
export interface ClientOptions {
  key?: string;
  baseUrl?: string;
  timeoutMs?: number;
}

export function clientFor(service: Service, settings: Settings, options: ClientOptions = {}): ServiceClient {
  const { name, title, keys = [], keyIn, retired, whenLimited = "" } = service;
  const base = (options.baseUrl || settings.services[name]?.base_url || service.baseUrl).replace(/\/$/, "");
  const key = [options.key, ...keys.map((variable) => settings.env[variable])].find(Boolean)?.trim() ?? "";

  function fault(what: string, said?: unknown, nextStep?: string): ToolError {
    // Vendors repeat a key that they reject.
    const hide = (text: string): string => text.replaceAll(key, "[key]").replaceAll(encodeURIComponent(key), "[key]");
    const words = summarise(key ? hide(messageIn(said)) : messageIn(said), 300).replace(/\.$/, "");
    return new ToolError([`${title} ${what}${words && `: ${words}`}.`, retired ?? nextStep].filter(Boolean).join(" "));
  }

  function refusal({ status, statusLine, headers }: WebResponse, text: string): ToolError {
    const said = tryJson(text) ?? (text.trimStart().startsWith("<") ? "" : text);
    const wait = /^\d+$/.test(headers["retry-after"] ?? "") ? `in ${headers["retry-after"]} s` : "later";
    if (status === 429) return fault("is rate limiting (429)", said, `Try again ${wait}. ${whenLimited}`.trim());
    const isAboutKey = key && [401, 402, 403].includes(status);
    return fault(`answered ${statusLine}`, said, isAboutKey ? "Check its key and the account's credit." : undefined);
  }

  const send: ServiceClient["send"] = async ({ path, method, query, data, headers, expected }, call) => {
    const signed = { query: { ...query }, headers: { ...headers } };
    if (keyIn && "query" in keyIn) signed.query[keyIn.query] = key;
    else if (key) signed.headers[keyIn?.header ?? "authorization"] = keyIn ? key : `Bearer ${key}`;
    const outgoing = {
      url: [base + path, formOf(signed.query)].filter(Boolean).join("?"),
      method: method ?? (data === undefined ? "GET" : "POST"),
      ...(data instanceof FormData ? await multipartOf(data, signed.headers) : payloadOf(data, signed.headers)),
      isTrusted: true,
      timeoutMs: options.timeoutMs ?? TIMEOUT_MS,
      maxBytes: MAX_BYTES,
    };
    const response = await request(outgoing, settings, call).catch((error) => {
      throw error instanceof NetworkError ? fault("gave no answer", error.message) : error;
    });
    const text = response.body.toString();
    if (response.status >= 300 && response.status !== expected) throw refusal(response, text);
    if (response.isCut) throw fault(`sent more than ${formatBytes(MAX_BYTES)}`);
    return { status: response.status, text };
  };

  return {
    url: base,
    hasKey: key !== "",
    withKey: { access: () => ({ url: base }), available: key !== "", needs: `a key in ${keys.join(" or ")}` },
    send,
    async json<Reply>(outgoing: ServiceRequest, call: Call) {
      const { text } = await send({ ...outgoing, headers: { accept: "application/json", ...outgoing.headers } }, call);
      const reply = tryJson(text);
      if (!isRecord(reply)) throw fault("did not answer with a JSON object", text);
      return reply as Reply;
    },
    failure: (said) => fault("failed", said),
  };
}

function messageIn(said: unknown): string {
  if (Array.isArray(said)) return messageIn(said[0]);
  if (!isRecord(said)) return typeof said === "string" ? said : "";
  return MESSAGE_KEYS.map((key) => messageIn(said[key])).find(Boolean) ?? "";
}

// The model vendors whose other APIs several services use.

export const OPENAI: Service = {
  name: "openai",
  title: "OpenAI",
  baseUrl: "https://api.openai.com/v1",
  keys: ["OPENAI_API_KEY"],
};

export const GOOGLE: Service = {
  name: "google",
  title: "Google AI",
  baseUrl: "https://generativelanguage.googleapis.com/v1beta",
  keys: ["GEMINI_API_KEY", "GOOGLE_API_KEY"],
  keyIn: { header: "x-goog-api-key" },
};

/** Ollama reads a bare host as plain HTTP on its own port, and a full URL as it stands. */
export function ollamaUrl(variable = ""): string {
  const host = variable.trim();
  if (host.includes("://")) return host;
  const [, name, port = ":11434"] = /^(.*?)(:\d+)?\/?$/.exec(host) ?? [];
  return `http://${name || "127.0.0.1"}${port}`;
}
