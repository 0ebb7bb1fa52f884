import { availableParallelism } from "node:os";
import { pathToFileURL } from "node:url";
import type { Model, ModelListener, ModelName } from "../../core/index.js";
import { createQueue, ModelError, messageOf, summarise } from "../../core/index.js";
import type { Settings } from "../../settings/settings.js";
import { chosenWindow } from "../catalog/entry.js";
import { installLlama, type Llama, type LlamaEngine } from "./engine.js";
import { generate, type LoadedModel } from "./generate.js";
import { chatFormat } from "./prompt.js";
import { promptTokenizer } from "./tokens.js";

/** A model's whole window can take more memory than its weights. */
export const DEFAULT_CONTEXT_TOKENS = 16_384;

export interface ModelFile extends ModelName {
  path: string;
  replyTokens?: number;
}

/** Runs a GGUF file in this process. */
export async function openEmbedded(file: ModelFile, settings: Settings, listener: ModelListener): Promise<Model> {
  const main = await installLlama(settings, listener);
  const faults: string[] = [];
  let llama: Llama | undefined;
  try {
    const engine: LlamaEngine = await import(pathToFileURL(main).href);
    llama = await engine.getLlama({
      build: "never",
      gpu: process.platform === "darwin" && process.arch === "arm64" ? "metal" : false,
      skipDownload: true,
      progressLogs: false,
      logLevel: "error",
      logger: (_level, message) => faults.push(message),
    });
    return asModel(file, llama, await load(file, engine, llama, settings, listener.signal));
  } catch (error) {
    await llama?.dispose();
    listener.signal.throwIfAborted();
    const reason = summarise(faults[0] ?? messageOf(error), 300);
    if (!llama)
      throw new ModelError(`The local engine does not start here (${reason}). Use Ollama or a backend's key.`);
    throw new ModelError(`Could not load ${file.path} (${reason}). Choose another model, or lower context_tokens.`);
  }
}

async function load(
  { path, replyTokens, ...model }: ModelFile,
  engine: LlamaEngine,
  llama: Llama,
  settings: Settings,
  signal: AbortSignal,
): Promise<LoadedModel> {
  const weights = await llama.loadModel({ modelPath: path, loadSignal: signal });
  const template = weights.fileInfo.metadata.tokenizer.chat_template;
  if (!template) throw new Error("it has no chat template");
  const { bosString, eosString } = weights.tokens;
  const format = chatFormat(template, { bos_token: bosString ?? "", eos_token: eosString ?? "" });
  const context = await weights.createContext({
    contextSize: chosenWindow(model, settings) ?? { max: Math.min(weights.trainContextSize, DEFAULT_CONTEXT_TOKENS) },
    // The engine's default is at least four, and threads without a core of their own slow it many times over.
    threads: Math.min(llama.cpuMathCores, availableParallelism()),
  });
  const tokenize = promptTokenizer(weights, format);
  return { engine, sequence: context.getSequence(), knowsTools: format.knowsTools, tokenize, replyTokens };
}

function asModel({ backend, name }: ModelName, llama: Llama, loaded: LoadedModel): Model {
  const closing = new AbortController();
  // There is one sequence, so requests take turns.
  const inTurn = createQueue();
  return {
    backend,
    name,
    contextTokens: loaded.sequence.contextSize,
    send(request, { signal: cancelled, emit }) {
      const signal = AbortSignal.any([cancelled, closing.signal]);
      return inTurn(() => generate(loaded, request, { signal, emit })).catch((error) => {
        if (signal.aborted || error instanceof ModelError) throw error;
        throw new ModelError(`${name} failed: ${messageOf(error)}. Try again, or choose another model.`);
      });
    },
    async close() {
      closing.abort();
      await inTurn(() => llama.dispose());
    },
  };
}
