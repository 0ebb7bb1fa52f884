import { UsageError } from "../../core/errors.js";
import type { Model, ModelListener } from "../../core/model.js";
import type { Settings } from "../../settings/settings.js";
import { locateServer } from "../endpoint.js";
import { createOpenAiModel } from "../openai/model.js";
import { modelPath } from "./catalog.js";
import { chooseLocalModel, fetchLocalModel, findLocalModel } from "./choose.js";
import { DEFAULT_CONTEXT_TOKENS, openEmbedded } from "./embedded.js";
import { installLlama } from "./engine.js";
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
  const contextTokens = settings.agent.context_tokens || DEFAULT_CONTEXT_TOKENS;
  if (baseUrl) {
    const server = locateServer(backend, { format: "openai", baseUrl, keys: [] }, settings, baseUrl);
    return createOpenAiModel({ ...server, name: name ?? "default", contextTokens }, settings);
  }
  if (!name) throw new UsageError(`The ${backend} backend needs a model. Pass --model with a file or an owner/repo.`);

  const path = await locateModelFile(backend, name, settings, listener);
  if (backend === "gguf") return openEmbedded({ backend, name, path }, settings, listener);

  const { stop, ...server } = await startLlamafile(path, contextTokens, settings, listener);
  return { ...createOpenAiModel({ backend, name, ...server, contextTokens }, settings), close: stop };
}

async function openFromCatalog(name: string | undefined, settings: Settings, listener: ModelListener): Promise<Model> {
  const named = name ? findLocalModel(name) : undefined;
  // The engine comes first: without it, gigabytes of weights would be fetched in vain.
  await installLlama(settings, listener);
  if (named) await fetchLocalModel(named, settings, listener);
  const model = named ?? (await chooseLocalModel(settings, listener));
  const file = { backend: "local", name: model.repo, path: modelPath(model, settings), replyTokens: model.replyTokens };
  return openEmbedded(file, settings, listener);
}
