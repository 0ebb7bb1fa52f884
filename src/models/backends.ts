import { UsageError } from "../core/index.js";
import { ollamaUrl } from "../host/net/service.js";
import type { Settings } from "../settings/settings.js";

export type WireFormat = "chat" | "responses" | "anthropic" | "google" | "ollama";

/** A server that is reached over HTTP, by the wire format that it speaks. */
export interface Backend {
  format: WireFormat;
  baseUrl: string;
  /** The variables that may hold its key, the preferred one first. */
  keys: string[];
  defaultModel?: string;
  /** The names that only this backend's models have. */
  family?: RegExp;
  /** The header by which it sends one session's requests to one cache. */
  sessionHeader?: string;
  /** It finds its address, format and credentials in `cloud/`. */
  cloud?: Cloud;
  /** What the user's `[providers]` entry says of it. */
  custom?: Settings["providers"][string];
}

export type Cloud = "bedrock" | "vertex" | "azure";

/** Backends that run a model on this machine with no server of the user's. */
export const EMBEDDED_BACKENDS = ["local", "gguf", "llamafile"] as const;
type EmbeddedBackend = (typeof EMBEDDED_BACKENDS)[number];

/** The key of a server that a base URL names. It beats the backend's own variable there. */
export const CUSTOM_KEY = "HANDLOOM_API_KEY";

/** In the order in which an automatic choice prefers them. */
export const HOSTED_BACKENDS: Record<string, Backend> = {
  anthropic: {
    format: "anthropic",
    baseUrl: "https://api.anthropic.com/v1",
    keys: ["ANTHROPIC_API_KEY"],
    defaultModel: "claude-sonnet-5",
    family: /^claude-/,
  },
  openai: {
    format: "chat",
    baseUrl: "https://api.openai.com/v1",
    keys: ["OPENAI_API_KEY"],
    defaultModel: "gpt-5.5",
    family: /^(gpt-\d|o\d)/,
    sessionHeader: "session-id",
  },
  google: {
    format: "google",
    baseUrl: "https://generativelanguage.googleapis.com/v1beta",
    keys: ["GEMINI_API_KEY", "GOOGLE_API_KEY"],
    defaultModel: "gemini-flash-latest",
    family: /^gemini-/,
  },
  deepseek: {
    format: "chat",
    baseUrl: "https://api.deepseek.com/v1",
    keys: ["DEEPSEEK_API_KEY"],
    defaultModel: "deepseek-v4-pro",
    family: /^deepseek-(chat|reasoner|v[4-9])/,
  },
  groq: {
    format: "chat",
    baseUrl: "https://api.groq.com/openai/v1",
    keys: ["GROQ_API_KEY"],
    defaultModel: "openai/gpt-oss-120b",
  },
  mistral: {
    format: "chat",
    baseUrl: "https://api.mistral.ai/v1",
    keys: ["MISTRAL_API_KEY"],
    defaultModel: "mistral-medium-latest",
    family: /tral-.*latest$/,
    sessionHeader: "x-affinity",
  },
  openrouter: {
    format: "chat",
    baseUrl: "https://openrouter.ai/api/v1",
    keys: ["OPENROUTER_API_KEY"],
    defaultModel: "openrouter/auto",
    sessionHeader: "x-session-id",
  },
  xai: {
    format: "chat",
    baseUrl: "https://api.x.ai/v1",
    keys: ["XAI_API_KEY"],
    defaultModel: "grok-4.7",
    family: /^grok-/,
    sessionHeader: "x-grok-conv-id",
  },
};

const CLOUDS: Record<Cloud, Pick<Backend, "keys" | "defaultModel">> = {
  bedrock: { keys: ["AWS_BEARER_TOKEN_BEDROCK"], defaultModel: "global.anthropic.claude-sonnet-5" },
  vertex: { keys: [], defaultModel: "gemini-3.8-flash" },
  azure: { keys: ["AZURE_OPENAI_API_KEY", "AZURE_API_KEY"] },
};

export const HOSTED_KEYS = Object.values({ ...HOSTED_BACKENDS, ...CLOUDS }).flatMap(({ keys }) => keys);

/** Every backend that is reached over HTTP. A `[providers.NAME]` with a base URL replaces a built-in one; else it adds to it. */
export function serverBackends(settings: Settings): Map<string, Backend> {
  const backends = new Map(Object.entries(HOSTED_BACKENDS));
  for (const [cloud, facts] of Object.entries(CLOUDS)) {
    backends.set(cloud, { format: "chat", baseUrl: "", cloud: cloud as Cloud, ...facts });
  }
  backends.set("ollama", { format: "ollama", baseUrl: ollamaUrl(settings.env.OLLAMA_HOST), keys: [] });
  for (const [name, custom] of Object.entries(settings.providers)) {
    const { base_url, api_key_env, format } = custom;
    const base: Backend | undefined = base_url ? { format: "chat", baseUrl: base_url, keys: [] } : backends.get(name);
    if (!base) throw new UsageError(`[providers.${name}] needs a base_url, since ${name} is no built-in backend.`);
    backends.set(name, {
      ...base,
      format: format ?? base.format,
      keys: api_key_env ? [api_key_env] : base.keys,
      custom,
    });
  }
  return backends;
}

export function isEmbedded(backend: string): backend is EmbeddedBackend {
  return EMBEDDED_BACKENDS.some((name) => name === backend);
}

/** The first of these variables that is set. */
export function keyNameIn(settings: Settings, names: string[]): string | undefined {
  return names.find((name) => settings.env[name]?.trim());
}

/** Every variable that holds a backend's key. */
export function backendKeyNames(settings: Settings): string[] {
  const named = Object.values(settings.providers).flatMap(({ api_key_env }) => api_key_env ?? []);
  return [...new Set([...HOSTED_KEYS, CUSTOM_KEY, ...named])];
}

/** Without a model, the backend takes its default. */
export interface Selection extends ModelChoice {
  backend: string;
  baseUrl?: string;
}

export interface ModelChoice {
  backend?: string;
  model?: string;
}
