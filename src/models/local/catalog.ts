import { existsSync } from "node:fs";
import { join } from "node:path";
import { formatBytes } from "../../core/index.js";
import { modelFolder } from "../../host/downloads/draft.js";
import type { Settings } from "../../settings/settings.js";

export interface LocalModel {
  repo: string;
  file: string;
  downloadBytes: number;
  /** The least memory of a machine on which it is chosen unasked. */
  memoryBytes: number;
  /** The repository holds only safetensors, from which `file` is made here. */
  converted?: "BF16" | "Q8_0";
  /** A bound on one reply, for a model that rambles. */
  replyTokens?: number;
}

/** Best first. Each comes from its makers' own repository, under Apache-2.0. */
export const LOCAL_MODELS: readonly LocalModel[] = [
  { repo: "Qwen/Qwen3-4B-GGUF", file: "Qwen3-4B-Q4_K_M.gguf", downloadBytes: 2.5e9, memoryBytes: 7.5e9 },
  { repo: "Qwen/Qwen3-1.7B-GGUF", file: "Qwen3-1.7B-Q8_0.gguf", downloadBytes: 1.8e9, memoryBytes: 5.5e9 },
  { repo: "Qwen/Qwen3-0.6B-GGUF", file: "Qwen3-0.6B-Q8_0.gguf", downloadBytes: 640e6, memoryBytes: 3.5e9 },
  {
    repo: "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    file: "SmolLM2-1.7B-Instruct-Q8_0.gguf",
    downloadBytes: 3.4e9,
    memoryBytes: 5.5e9,
    converted: "Q8_0",
    replyTokens: 2048,
  },
  {
    repo: "HuggingFaceTB/SmolLM2-135M-Instruct",
    file: "SmolLM2-135M-Instruct-BF16.gguf",
    downloadBytes: 271e6,
    memoryBytes: 0,
    converted: "BF16",
    replyTokens: 1024,
  },
];

export function modelPath({ repo, file }: LocalModel, settings: Settings): string {
  return join(modelFolder(repo, settings), file);
}

export function isDownloaded(model: LocalModel, settings: Settings): boolean {
  return existsSync(modelPath(model, settings));
}

/** The models of the `local` backend, the default first. */
export function describeLocalModels(settings: Settings): { model: string; note: string }[] {
  return LOCAL_MODELS.map((model) => ({
    model: model.repo,
    note: `${formatBytes(model.downloadBytes)}, ${isDownloaded(model, settings) ? "downloaded" : "not downloaded"}`,
  }));
}
