import { rm } from "node:fs/promises";
import { totalmem } from "node:os";
import { join } from "node:path";
import type { Model, ModelListener, Progress } from "../../core/index.js";
import { codeOf, formatBytes, info, ModelError, UsageError, warning } from "../../core/index.js";
import { download } from "../../host/downloads/download.js";
import { makeOnce, modelFolder } from "../../host/downloads/draft.js";
import { HubRefusal, listFiles } from "../../host/downloads/hub.js";
import type { Settings } from "../../settings/settings.js";
import { chosenWindow } from "../catalog/entry.js";
import { locateServer } from "../endpoint.js";
import { createOpenAiModel } from "../openai/model.js";
import { isDownloaded, LOCAL_MODELS, type LocalModel, modelPath } from "./catalog.js";
import { DEFAULT_CONTEXT_TOKENS, openEmbedded } from "./embedded.js";
import { ENGINE, installLlama } from "./engine.js";
import { startLlamafile } from "./llamafile.js";
import { locateModelFile } from "./locate.js";

/** Opens a model that runs on this machine, fetching whatever it lacks. */
export async function openLocalModel(
  backend: "local" | "gguf" | "llamafile",
  name: string | undefined,
  settings: Settings,
  listener: ModelListener,
): Promise<Model> {
  if (backend === "local") return openFromCatalog(name, settings, listener);

  const baseUrl = settings.agent.base_url;
  const contextTokens = chosenWindow({ backend, name: name ?? "default" }, settings) ?? DEFAULT_CONTEXT_TOKENS;
  if (baseUrl) {
    const server = locateServer(backend, { format: "chat", baseUrl, keys: [] }, settings, baseUrl);
    return createOpenAiModel({ ...server, name: name ?? "default", contextTokens }, settings);
  }
  if (!name) throw new UsageError(`The ${backend} backend needs a model. Pass --model with a file or an owner/repo.`);

  const path = await locateModelFile(backend, name, settings, listener);
  if (backend === "gguf") return openEmbedded({ backend, name, path }, settings, listener);

  const { stop, ...server } = await startLlamafile(path, contextTokens, settings, listener);
  return { ...createOpenAiModel({ backend, name, format: "chat", ...server, contextTokens }, settings), close: stop };
}

async function openFromCatalog(name: string | undefined, settings: Settings, listener: ModelListener): Promise<Model> {
  const named = name ? findLocalModel(name) : undefined;
  // The engine comes first: without it, gigabytes of weights would be fetched in vain.
  await installLlama(settings, listener);
  if (named) await fetchLocalModel(named, settings, listener);
  const model = named ?? (await chooseLocalModel(settings, listener));
  const path = modelPath(model, settings);
  // The engine may crash on a state that another version wrote.
  const openingPath = `${path}.${ENGINE.version}.state`;
  const file = { backend: "local", name: model.repo, path, openingPath, replyTokens: model.replyTokens };
  return openEmbedded(file, settings, listener);
}

/** A model of the catalog by its name, with or without the owner, in any letter case. */
export function findLocalModel(name: string): LocalModel {
  const model = LOCAL_MODELS.find(({ repo }) => `/${repo}`.toLowerCase().endsWith(`/${name}`.toLowerCase()));
  if (model) return model;
  const names = LOCAL_MODELS.map(({ repo }) => repo).join(", ");
  throw new UsageError(`The local backend has no model "${name}". Choose one of ${names}, or use --backend gguf.`);
}

/** The best model that fits in memory and is on disk, else the best that the hub gives. It is on disk afterwards. */
export async function chooseLocalModel(
  settings: Settings,
  listener: ModelListener,
  memoryBytes = Math.min(totalmem(), process.constrainedMemory() || Infinity),
): Promise<LocalModel> {
  const fitting = LOCAL_MODELS.filter((model) => model.memoryBytes <= memoryBytes);
  const ready = fitting.find((model) => isDownloaded(model, settings));
  if (ready) {
    const better = fitting[0] === ready ? undefined : fitting[0]?.repo;
    if (better)
      listener.emit(info(`Using ${ready.repo}, which is on disk. --model local/${better} fetches a better one.`));
    return ready;
  }
  if (fitting.length < LOCAL_MODELS.length) {
    const memory = formatBytes(memoryBytes);
    listener.emit(warning(`${memory} of memory is too little for ${LOCAL_MODELS[0]?.repo}. Trying a smaller model.`));
  }
  for (const model of fitting) {
    try {
      await fetchLocalModel(model, settings, listener);
      return model;
    } catch (error) {
      if (!(error instanceof HubRefusal)) throw error;
      const next = model === fitting.at(-1) ? "" : " Trying a smaller model.";
      listener.emit(warning(`Hugging Face refused ${model.repo} (HTTP ${error.status}).${next}`));
    }
  }
  throw new ModelError("Hugging Face refused every local model. Check HF_TOKEN, or name a .gguf file with --model.");
}

async function fetchLocalModel(model: LocalModel, settings: Settings, listener: ModelListener): Promise<void> {
  if (isDownloaded(model, settings)) return;
  const files = await listFiles(model.repo, { env: settings.env, signal: listener.signal });
  async function fetchFile(path: string): Promise<void> {
    const file = files.find((candidate) => candidate.path === path);
    if (!file) throw new HubRefusal(model.repo, 404);
    await download(file, settings, listener);
  }
  if (!model.converted) return fetchFile(model.file);

  const { convertToGguf, SOURCE_FILES } = await import("./convert.js");
  const folder = modelFolder(model.repo, settings);
  await makeOnce(modelPath(model, settings), listener, async (draft) => {
    for (const path of SOURCE_FILES) await fetchFile(path);
    const notice = info(`Converting ${model.repo} to ${model.converted}`);
    const onProgress = (progress: Progress): void => listener.emit({ ...notice, progress });
    await convertToGguf(folder, draft, {
      isQuantized: model.converted === "Q8_0",
      signal: listener.signal,
      onProgress,
    }).catch((error) => {
      listener.signal.throwIfAborted();
      if (codeOf(error) !== "ENOSPC") throw error;
      throw new ModelError(
        `The disk filled up while ${model.repo} was converted. Free some room in ${settings.home} and run again.`,
      );
    });
  });
  for (const path of SOURCE_FILES) await rm(join(folder, path), { force: true });
}
