import { ToolError } from "../../../core/index.js";
import type { Settings } from "../../../settings/settings.js";
import type { EMBEDDING_BACKENDS } from "../settings.js";

export type EmbeddingBackend = (typeof EMBEDDING_BACKENDS)[number];

export interface EmbeddingModel {
  backend: EmbeddingBackend;
  name: string;
}

/** What a call asks for. */
export interface EmbeddingOptions {
  backend?: EmbeddingBackend;
  model?: string;
}

export interface EmbeddingJob {
  model: EmbeddingModel & { baseUrl?: string };
  texts: string[];
  /** Some models treat a question differently from what may answer it. */
  isQuery?: boolean;
}

const DEFAULT_MODELS: Record<EmbeddingBackend, string> = {
  local: "Xenova/all-MiniLM-L6-v2",
  ollama: "nomic-embed-text",
  openai: "text-embedding-3-small",
  google: "gemini-embedding-001",
};

/** The call beats the settings, and both beat the model that a collection has. */
export function chooseModel(
  wanted: EmbeddingOptions,
  { embedding }: Settings,
  present?: EmbeddingModel,
): EmbeddingModel {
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
export function namedBackend({ backend, model, base_url }: Settings["embedding"]): EmbeddingBackend | undefined {
  return backend ?? (base_url ? "openai" : vendorOf(model));
}

/** A key in the environment is no consent to an upload, and neither is a model's choice. */
export function needsConsent(backend: EmbeddingBackend, { embedding }: Settings, present?: EmbeddingModel): boolean {
  if (backend === "local" || backend === "ollama" || backend === namedBackend(embedding)) return false;
  // A collection whose model is not the vendor's was made with a server of the user's own.
  return present?.backend !== backend || vendorOf(present.name) !== backend;
}

function vendorOf(model = ""): EmbeddingBackend | undefined {
  if (/^text-embedding-(3|ada)-/.test(model)) return "openai";
  return model.startsWith("gemini-") ? "google" : undefined;
}
