// node-llama-cpp is installed on first need and is no dependency, so the little that is used of it is declared here.
import { join } from "node:path";
import { ModelError, type ModelListener } from "../../core/index.js";
import { installEngine, PLATFORM } from "../../host/downloads/engine.js";
import type { Settings } from "../../settings/settings.js";

export interface LlamaEngine {
  getLlama(options: {
    build: "never";
    gpu: "metal" | false;
    skipDownload: boolean;
    progressLogs: boolean;
    logLevel: "error";
    logger(level: string, message: string): void;
  }): Promise<Llama>;
  LlamaGrammarEvaluationState: new (options: { model: Weights; grammar: object }) => object;
}

export interface Llama {
  cpuMathCores: number;
  loadModel(options: { modelPath: string; loadSignal: AbortSignal }): Promise<Weights>;
  createGrammar(options: { grammar: string }): Promise<object>;
  getGrammarFor(type: "json"): Promise<object>;
  dispose(): Promise<void>;
}

export interface Weights {
  llama: Llama;
  trainContextSize: number;
  fileInsights: { totalParameters: number };
  tokens: { bos: number | null; bosString: string | null; eosString: string | null; shouldPrependBosToken: boolean };
  fileInfo: { metadata: { tokenizer: { chat_template?: string; ggml: { tokens: string[]; token_type?: number[] } } } };
  tokenize(text: string, specialTokens: boolean, options?: "trimLeadingSpace"): number[];
  detokenize(tokens: number[], specialTokens: boolean, lastTokens: number[]): string;
  createContext(options: {
    contextSize: number | { max: number };
    threads: number;
  }): Promise<{ getSequence(): Sequence }>;
}

/** The tokens that the model has read, with what it computed from them. */
export interface Sequence {
  model: Weights;
  contextSize: number;
  nextTokenIndex: number;
  compareContextTokens(tokens: number[]): { firstDifferentIndex: number };
  clearHistory(): Promise<void>;
  saveStateToFile(path: string): Promise<unknown>;
  loadStateFromFile(path: string, options: { acceptRisk: true }): Promise<void>;
  adaptStateToTokens(tokens: number[], allowShift: boolean): Promise<void>;
  evaluateWithoutGeneratingNewTokens(tokens: number[]): Promise<void>;
  evaluate(tokens: number[], options: Sampling): AsyncIterable<number>;
}

export interface Sampling {
  temperature: number;
  topK: number;
  topP: number;
  seed?: number;
  grammarEvaluationState?(): object | undefined;
}

export const ENGINE = { title: "the local engine", name: "node-llama-cpp", version: "3.21.1" };
const PREBUILT: Record<string, string> = {
  "linux-x64": "linux-x64",
  "linux-arm64": "linux-arm64",
  "darwin-x64": "mac-x64",
  "darwin-arm64": "mac-arm64-metal",
};

/** Gives the path of the engine's main module. */
export async function installLlama(settings: Settings, listener: ModelListener): Promise<string> {
  const prebuilt = PREBUILT[PLATFORM];
  if (!prebuilt) throw new ModelError(`The local engine has no build for ${PLATFORM}. Use Ollama or a provider's key.`);
  const folder = await installEngine({ ...ENGINE, companions: [`@node-llama-cpp/${prebuilt}`] }, settings, listener);
  return join(folder, "dist/index.js");
}
