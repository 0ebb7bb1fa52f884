import { info } from "../../core/event.js";
import type { Model, ModelListener } from "../../core/model.js";
import type { Settings } from "../../settings/settings.js";
import { bearer, type ModelServer } from "../endpoint.js";
import { createWireModel } from "../wire/model.js";
import { DEFAULT_MODEL, installedModels, type ModelFacts, preferredModel, showModel } from "./installed.js";
import { decoders } from "./reply.js";
import { encoder } from "./request.js";

/** Ollama reserves memory for the whole window at once, and a model's own can need tens of gigabytes. */
const LAPTOP_WINDOW = 32_768;

/** A model behind Ollama's native API, the only one that lets a request set the window. */
export async function openOllamaModel(
  server: ModelServer,
  wanted: string | undefined,
  settings: Settings,
  listener: ModelListener,
): Promise<Model> {
  const name = wanted ?? (await chooseModel(server, settings, listener));
  const contextTokens =
    settings.agent.context_tokens || windowOf(await showModel(server, name, settings, listener.signal));
  const endpoint = { ...server, name, contextTokens };
  return createWireModel(
    endpoint,
    {
      path: "/api/chat",
      headers: bearer(server),
      framing: "lines",
      encode: encoder(endpoint),
      decoder: decoders(endpoint),
    },
    settings,
  );
}

async function chooseModel(server: ModelServer, settings: Settings, listener: ModelListener): Promise<string> {
  const name = preferredModel((await installedModels(server, settings, listener.signal)) ?? []) ?? DEFAULT_MODEL;
  listener.emit(info(`Using ollama/${name}. Choose another with --model.`));
  return name;
}

function windowOf({ parameters = "", model_info = {} }: ModelFacts): number {
  const trained = Object.entries(model_info).find(([key]) => /^[^.]+\.context_length$/.test(key))?.[1];
  const inModelfile = /^num_ctx\s+(\d+)/m.exec(parameters)?.[1];
  return Math.min(Number(trained) || Infinity, Math.max(Number(inModelfile ?? 0), LAPTOP_WINDOW));
}
