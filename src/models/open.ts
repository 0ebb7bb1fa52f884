import { type Model, type ModelListener, type ModelName, UsageError } from "../core/index.js";
import type { Settings } from "../settings/settings.js";
import { EMBEDDED_BACKENDS, isEmbedded, type ModelChoice, type Selection, serverBackends } from "./backends.js";
import { entryFor } from "./catalog/entry.js";
import { connect } from "./connect.js";
import { locateServer } from "./endpoint.js";
import { selectModel } from "./select.js";
import { withCatalog } from "./wrappers/catalog.js";
import { withConcessions } from "./wrappers/concessions.js";
import { type Send, withRetries, withUniqueIds } from "./wrappers/send.js";
import { withTextCalls } from "./wrappers/text-calls.js";
import { withThinkTags } from "./wrappers/think-tags.js";

/** Opens the model that the settings name, or `choice` in its place. */
export async function openModel(settings: Settings, listener: ModelListener, choice: ModelChoice = {}): Promise<Model> {
  return openSelected(await selectModel(settings, listener, choice), settings, listener);
}

/** Adds all that makes any backend dependable. */
export async function openSelected(selection: Selection, settings: Settings, listener: ModelListener): Promise<Model> {
  const model = await openBackend(selection, settings, listener);
  const { backend, name } = model;
  requirePrice(model, settings);

  let send: Send = (request, listener) => model.send(request, listener);
  send = withConcessions(send, name);
  send = withCatalog(
    send,
    entryFor(model, settings),
    settings.models[`${backend}/${name}`]?.max_output_tokens || undefined,
  );
  send = withThinkTags(send);
  send = withTextCalls(send);
  // Outside the two that hold text back, so that each try starts them afresh.
  send = withRetries(send, settings.agent.retries);
  send = withUniqueIds(send);

  return {
    backend,
    name,
    get contextTokens() {
      return model.contextTokens;
    },
    isSmall: model.isSmall,
    send,
    close: () => model.close(),
  };
}

/** Throws what opening would, as far as that can be told with no request and no download. */
export function checkSelection({ backend, model, baseUrl }: Selection, settings: Settings): void {
  const known = serverBackends(settings).get(backend);
  if (!known && !isEmbedded(backend)) throw noSuchBackend(backend, settings);
  if (known && !known.cloud) locateServer(backend, known, settings, baseUrl);
  requirePrice({ backend, name: model ?? known?.defaultModel ?? "default" }, settings);
}

function requirePrice({ backend, name }: ModelName, settings: Settings): void {
  // OpenRouter says in each reply what it cost.
  if (!settings.agent.max_cost || backend === "openrouter" || entryFor({ backend, name }, settings).prices) return;
  const step = `Set input_price and output_price under [models."${backend}/${name}"]`;
  throw new UsageError(`The price of ${backend}/${name} is not known, so --max-cost cannot be kept. ${step}.`);
}

function noSuchBackend(backend: string, settings: Settings): UsageError {
  const names = [...serverBackends(settings).keys(), ...EMBEDDED_BACKENDS].join(", ");
  return new UsageError(`There is no backend "${backend}". Use one of ${names}, or add [providers.${backend}].`);
}

async function openBackend(selection: Selection, settings: Settings, listener: ModelListener): Promise<Model> {
  const { backend, model, baseUrl } = selection;
  const known = serverBackends(settings).get(backend);
  if (!known && isEmbedded(backend)) {
    const own = { ...settings, agent: { ...settings.agent, base_url: baseUrl } };
    return (await import("./local/open.js")).openLocalModel(backend, model, own, listener);
  }
  if (!known) throw noSuchBackend(backend, settings);
  if (known.cloud) return (await import("./cloud/open.js")).openCloudModel(selection, known, settings, listener);

  const server = locateServer(backend, known, settings, baseUrl);
  if (server.format === "ollama") {
    return (await import("./ollama/model.js")).openOllamaModel(server, model, settings, listener);
  }
  // A server that holds one model takes any name for it.
  const name = model ?? (baseUrl && known.format === "chat" ? undefined : known.defaultModel) ?? "default";
  return connect(server, name, settings);
}
