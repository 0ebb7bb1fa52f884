import { type Model, type ModelListener, UsageError } from "../core/index.js";
import type { Settings } from "../settings/settings.js";
import { EMBEDDED_BACKENDS, isEmbedded, type ModelChoice, type Selection, serverBackends } from "./backends.js";
import { contextTokensOf } from "./context.js";
import { locateServer, type ModelServer } from "./endpoint.js";
import { selectModel } from "./select.js";
import { withConcessions } from "./wrappers/concessions.js";
import { type Send, withRetries, withUniqueIds } from "./wrappers/send.js";
import { withTextCalls } from "./wrappers/text-calls.js";
import { withThinkTags } from "./wrappers/think-tags.js";

/** Opens the model that the settings name, or `choice` in its place, with all that makes any backend dependable. */
export async function openModel(settings: Settings, listener: ModelListener, choice: ModelChoice = {}): Promise<Model> {
  const model = await openBackend(await selectModel(settings, listener, choice), settings, listener);

  let send: Send = (request, listener) => model.send(request, listener);
  send = withConcessions(send, model.name);
  send = withThinkTags(send);
  send = withTextCalls(send);
  // Outside the two that hold text back, so that each try starts them afresh.
  send = withRetries(send, settings.agent.retries);
  send = withUniqueIds(send);

  return {
    backend: model.backend,
    name: model.name,
    get contextTokens() {
      return model.contextTokens;
    },
    send,
    close: () => model.close(),
  };
}

async function openBackend(selection: Selection, settings: Settings, listener: ModelListener): Promise<Model> {
  const { backend, model, baseUrl } = selection;
  const backends = serverBackends(settings);
  const known = backends.get(backend);
  if (!known && isEmbedded(backend)) {
    const own = { ...settings, agent: { ...settings.agent, base_url: baseUrl } };
    return (await import("./local/open.js")).openLocalModel(backend, model, own, listener);
  }
  if (!known) {
    const names = [...backends.keys(), ...EMBEDDED_BACKENDS].join(", ");
    throw new UsageError(`There is no backend "${backend}". Use one of ${names}, or add [providers.${backend}].`);
  }

  const server = locateServer(backend, known, settings, baseUrl);
  if (known.format === "ollama") {
    return (await import("./ollama/model.js")).openOllamaModel(server, model, settings, listener);
  }
  // A server that holds one model takes any name for it.
  const name = model ?? (baseUrl && known.format === "openai" ? undefined : known.defaultModel) ?? "default";
  const endpoint = { ...server, name, contextTokens: settings.agent.context_tokens || contextTokensOf(name) };
  switch (known.format) {
    case "openai":
      if (speaksResponses(server, baseUrl))
        return (await import("./responses/model.js")).createResponsesModel(endpoint, settings);
      return (await import("./openai/model.js")).createOpenAiModel(endpoint, settings);
    case "anthropic":
      return (await import("./anthropic/model.js")).createAnthropicModel(endpoint, settings);
    case "google":
      return (await import("./google/model.js")).createGoogleModel(endpoint, settings);
  }
}

/** Over chat completions, OpenAI's newer models take tools only with their reasoning off. A base URL says which is meant. */
function speaksResponses(server: ModelServer, baseUrl?: string): boolean {
  const { hostname, pathname } = new URL(server.baseUrl);
  return pathname.endsWith("/responses") || (!baseUrl && hostname === "api.openai.com");
}
