import { ToolError } from "../../../core/errors.js";
import type { Call } from "../../../core/tool.js";
import type { Host } from "../../../host/host.js";
import type { EMBEDDING_BACKENDS } from "../../../settings/sections/embedding.js";
import type { Settings } from "../../../settings/settings.js";
import { embedHosted } from "./hosted.js";
import { embedLocally } from "./local.js";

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

export interface Job {
  model: ModelName & { baseUrl?: string };
  texts: string[];
  /** Some models treat a question differently from what may answer it. */
  isQuery?: boolean;
}

/** The most texts in one request. */
export const BATCH = 64;

const DEFAULT_MODELS: Record<Backend, string> = {
  local: "Xenova/all-MiniLM-L6-v2",
  ollama: "nomic-embed-text",
  openai: "text-embedding-3-small",
  google: "gemini-embedding-001",
};

/** The call beats the settings, and both beat the model that a collection has. */
export function chooseModel(wanted: Wanted, { embedding }: Settings, present?: ModelName): ModelName {
  const backend =
    wanted.backend ??
    vendorOf(wanted.model) ??
    embedding.backend ??
    vendorOf(embedding.model) ??
    present?.backend ??
    "local";
  const configured = backend === configuredBackend(embedding) ? embedding.model : undefined;
  const usual = configured || (present?.backend === backend ? present.name : DEFAULT_MODELS[backend]);
  const name = wanted.model || usual;
  // A call must not be able to fetch and run whatever model it likes.
  if (backend === "local" && ![usual, present?.name, DEFAULT_MODELS.local].includes(name)) {
    throw new ToolError(`The local model is ${usual}, not ${name}. Leave model out, or name its backend.`);
  }
  return { backend, name };
}

function configuredBackend({ backend, model }: Settings["embedding"]): Backend {
  return backend ?? vendorOf(model) ?? "local";
}

function vendorOf(model = ""): Backend | undefined {
  if (/^text-embedding-(3|ada)-/.test(model)) return "openai";
  return model.startsWith("gemini-") ? "google" : undefined;
}

/** A vector of length 1 for each text. No secret reaches the model. */
export async function embed(job: Job, host: Host, call: Call): Promise<Float32Array[]> {
  const { backend } = job.model;
  const vectors: Float32Array[] = [];
  for (let at = 0; at < job.texts.length; at += BATCH) {
    const texts = job.texts.slice(at, at + BATCH).map(host.secrets.redact);
    const batch = { ...job, texts };
    const made =
      backend === "local" ? embedLocally(batch, host, call) : embedHosted(backend, batch, host.settings, call);
    vectors.push(...(await made).map(normalise));
  }
  return vectors;
}

function normalise(vector: number[]): Float32Array {
  const length = Math.hypot(...vector) || 1;
  return Float32Array.from(vector, (value) => value / length);
}
