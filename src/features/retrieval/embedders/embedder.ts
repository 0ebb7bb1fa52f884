import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Call, ToolError } from "../../../core/index.js";
import { download } from "../../../host/downloads/download.js";
import { modelFolder } from "../../../host/downloads/draft.js";
import { type Engine, installEngine } from "../../../host/downloads/engine.js";
import { listFiles } from "../../../host/downloads/hub.js";
import type { Host } from "../../../host/host.js";
import { startWorker, type Worker } from "../../../host/processes/workers/worker.js";
import type { Settings } from "../../../settings/settings.js";
import type { EmbeddingJob } from "./choice.js";
import type { EmbeddingRequest } from "./embedding.worker.js";
import { embedHosted } from "./hosted.js";

/** The most texts in one request. */
export const BATCH = 64;

// Take care with an upgrade: 1.31 reports its use to Microsoft unless told not to, and has no build for Intel Macs.
const ENGINE: Engine = {
  title: "the embedding engine",
  name: "onnxruntime-node",
  version: "1.23.2",
  unneeded: ["darwin", "linux", "win32"].filter((os) => os !== process.platform).map((os) => `bin/napi-v6/${os}`),
};
const FILES = { tokenizer: "tokenizer.json", config: "tokenizer_config.json", weights: "onnx/model_quantized.onnx" };
const WORKER = { open: (): Worker<EmbeddingRequest, number[][]> => startWorker("embedding"), size: 1, idleMs: 600_000 };

/** A vector of length 1 for each text. No secret reaches the model. */
export async function embed(job: EmbeddingJob, host: Host, call: Call): Promise<Float32Array[]> {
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

async function embedLocally({ model, texts }: EmbeddingJob, host: Host, call: Call): Promise<number[][]> {
  const folder = await fetchModel(model.name, host.settings, call);
  const engine = await installEngine(ENGINE, host.settings, call);
  const pool = { ...WORKER, key: `embedding ${model.name}` };
  return host.pools.borrow(pool, call.signal, (worker) => worker.ask({ engine, folder, files: FILES, texts }));
}

/** Asks the hub nothing once the files are here. */
async function fetchModel(repo: string, settings: Settings, call: Call): Promise<string> {
  const folder = modelFolder(repo, settings);
  const missing = Object.values(FILES).filter((path) => !existsSync(join(folder, path)));
  if (missing.length === 0) return folder;
  const offered = await listFiles(repo, { env: settings.env, signal: call.signal });
  for (const path of missing) {
    const file = offered.find((each) => each.path === path);
    if (!file) throw new ToolError(`${repo} has no ${path}. Set [embedding] model to a repository that has this file.`);
    await download(file, settings, call);
  }
  return folder;
}
