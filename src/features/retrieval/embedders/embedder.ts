import type { Call } from "../../../core/tool.js";
import type { Host } from "../../../host/host.js";
import type { EmbeddingContext } from "./choice.js";
import { embedHosted } from "./hosted.js";
import { embedLocally } from "./local.js";

/** The most texts in one request. */
export const BATCH = 64;

/** A vector of length 1 for each text. No secret reaches the model. */
export async function embed(job: EmbeddingContext, host: Host, call: Call): Promise<Float32Array[]> {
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
