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

/** A model with fewer gets fewer and simpler tools. */
const SMALL_PARAMETERS = 3e9;

export interface ModelFile extends ModelName {
  path: string;
  replyTokens?: number;
  openingPath?: string;
}

interface Running {
  llama: Llama;
  loaded: LoadedModel;
  /** There is one sequence, so requests take turns. */
  inTurn: ReturnType<typeof createQueue>;
}

/** The agents of one process share a model, since each copy would take gigabytes and read the same prompt again. */
const shared = new Map<string, { running: Promise<Running>; users: number }>();

/** Runs a GGUF file in this process. */
export async function openEmbedded(file: ModelFile, settings: Settings, listener: ModelListener): Promise<Model> {
  const key = `${file.path} ${chosenWindow(file, settings)}`;
  const entry = shared.get(key) ?? { running: start(file, settings, listener), users: 0 };
  shared.set(key, entry);
  entry.users++;
  const leave = (): boolean => --entry.users === 0 && shared.delete(key);
  try {
    return asModel(file, await entry.running, leave);
  } catch (error) {
    leave();
    throw error;
  }
}

async function start(file: ModelFile, settings: Settings, listener: ModelListener): Promise<Running> {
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
    return { llama, loaded: await load(file, engine, llama, settings, listener.signal), inTurn: createQueue() };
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
  { path, replyTokens, openingPath, ...model }: ModelFile,
  engine: LlamaEngine,
  llama: Llama,
  settings: Settings,
  signal: AbortSignal,
): Promise<LoadedModel> {
  const weights = await llama.loadModel({ modelPath: path, loadSignal: signal });
  const template = weights.fileInfo.metadata.tokenizer.chat_template;
  if (!template) throw new Error("it has no chat template");
  const { bosString, eosString } = weights.tokens;
  const format = chatFormat(
    template,
    { bos_token: bosString ?? "", eos_token: eosString ?? "" },
    weights.fileInsights.totalParameters < SMALL_PARAMETERS,
  );
  const context = await weights.createContext({
    contextSize: chosenWindow(model, settings) ?? { max: Math.min(weights.trainContextSize, DEFAULT_CONTEXT_TOKENS) },
    // The engine's default is at least four, and threads without a core of their own slow it many times over.
    threads: Math.min(llama.cpuMathCores, availableParallelism()),
  });
  const tokenize = promptTokenizer(weights, format);
  return { engine, sequence: context.getSequence(), format, tokenize, replyTokens, openingPath };
}

/** `leave` says whether this was the model's last user. */
function asModel({ backend, name }: ModelName, { llama, loaded, inTurn }: Running, leave: () => boolean): Model {
  const closing = new AbortController();
  return {
    backend,
    name,
    contextTokens: loaded.sequence.contextSize,
    isSmall: loaded.format.isSmall,
    send(request, { signal: cancelled, emit }) {
      const signal = AbortSignal.any([cancelled, closing.signal]);
      return inTurn(() => generate(loaded, request, { signal, emit })).catch((error) => {
        if (signal.aborted || error instanceof ModelError) throw error;
        throw new ModelError(`${name} failed: ${messageOf(error)}. Try again, or choose another model.`);
      });
    },
    async close() {
      if (closing.signal.aborted) return;
      closing.abort();
      if (leave()) await inTurn(() => llama.dispose());
    },
  };
}
