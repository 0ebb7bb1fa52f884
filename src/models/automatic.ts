import { info, type ModelListener } from "../core/index.js";
import type { Settings } from "../settings/settings.js";
import { HOSTED_BACKENDS, keyNameIn, type Selection, serverBackends } from "./backends.js";
import { locateServer } from "./endpoint.js";
import { type InstalledModel, installedModels, preferredModel } from "./ollama/installed.js";

/** Chooses from what this machine has, and says what it chose. */
export async function selectAutomatically(
  model: string | undefined,
  settings: Settings,
  listener: ModelListener,
): Promise<Selection> {
  const ollama = serverBackends(settings).get("ollama");
  const installed =
    ollama && (await installedModels(locateServer("ollama", ollama, settings), settings, listener.signal));
  const { why, ...selection } = choose(model, installed, settings);
  const name = [selection.backend, selection.model].filter(Boolean).join("/");
  listener.emit(info(`Using ${name}, because ${why}. Choose another with --model.`));
  return selection;
}

function choose(
  model: string | undefined,
  installed: InstalledModel[] | undefined,
  settings: Settings,
): Selection & { why: string } {
  if (model) {
    if (installed?.some(({ name }) => name === model)) return { backend: "ollama", model, why: "Ollama has it" };
    const [maker] = Object.entries(HOSTED_BACKENDS).find(([, { family }]) => family?.test(model)) ?? [];
    if (maker) return { backend: maker, model, why: `that is one of ${maker}'s names` };
  }
  const inOllama = installed && (model ?? preferredModel(installed));
  if (inOllama) return { backend: "ollama", model: inOllama, why: "Ollama is running" };

  for (const [backend, { keys, defaultModel, custom }] of serverBackends(settings)) {
    const key = keyNameIn(settings, keys) ?? (custom?.api_key_command && "its api_key_command");
    const name = model ?? defaultModel;
    if (key && name) return { backend, model: name, why: `${key} is set` };
  }
  const ollama = installed ? "Ollama has no model that takes tools" : "Ollama is not running";
  return { backend: "local", model, why: `${ollama} and no backend's key is set` };
}
