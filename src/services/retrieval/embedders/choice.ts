import { ToolError } from "../../../core/errors.js";
import type { EMBEDDING_BACKENDS } from "../../../settings/sections/embedding.js";
import type { Settings } from "../../../settings/settings.js";

export type Backend = (typeof EMBEDDING_BACKENDS)[number];

export interface ModelName {
  backend: Backend;
  name: string;
}

/** What a call asks for. */
export interface Wanted {
  backend?: Backend;
  model?: string;
}

const DEFAULT_MODELS: Record<Backend, string> = {
  local: "Xenova/all-MiniLM-L6-v2",
  ollama: "nomic-embed-text",
  openai: "text-embedding-3-small",
  google: "gemini-embedding-001",
};

/** The call beats the settings, and both beat the model that a collection has. */
export function chooseModel(wanted: Wanted, { embedding }: Settings, present?: ModelName): ModelName {
  const named = namedBackend(embedding);
  const backend = wanted.backend ?? vendorOf(wanted.model) ?? named ?? present?.backend ?? "local";
  const configured = backend === (named ?? "local") ? embedding.model : undefined;
  const usual = configured || (present?.backend === backend ? present.name : DEFAULT_MODELS[backend]);
  const name = wanted.model || usual;
  // A call must not be able to fetch and run whatever model it likes.
  if (backend === "local" && ![usual, present?.name, DEFAULT_MODELS.local].includes(name)) {
    throw new ToolError(`The local model is ${usual}, not ${name}. Leave model out, or name its backend.`);
  }
  return { backend, name };
}

/** The backend that the settings name, or that their model or their server implies. */
export function namedBackend({ backend, model, base_url }: Settings["embedding"]): Backend | undefined {
  return backend ?? (base_url ? "openai" : vendorOf(model));
}

/** A key in the environment is no consent to an upload, and neither is a model's choice. */
export function needsConsent(backend: Backend, { embedding }: Settings, present?: ModelName): boolean {
  if (backend === "local" || backend === "ollama" || backend === namedBackend(embedding)) return false;
  // A collection whose model is not the vendor's was made with a server of the user's own.
  return present?.backend !== backend || vendorOf(present.name) !== backend;
}

function vendorOf(model = ""): Backend | undefined {
  if (/^text-embedding-(3|ada)-/.test(model)) return "openai";
  return model.startsWith("gemini-") ? "google" : undefined;
}
