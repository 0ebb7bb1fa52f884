import { UsageError } from "../core/errors.js";
import type { Model, ModelListener } from "../core/model.js";
import type { Settings } from "../settings/settings.js";
import { serverBackends } from "./backends.js";
import { contextTokensOf } from "./context.js";
import { locateServer } from "./endpoint.js";
import { withUniqueIds } from "./wrappers/ids.js";
import { withRetries } from "./wrappers/retries.js";

export async function openModel(
  settings: Settings,
  _listener: ModelListener,
  choice?: { backend?: string; model?: string },
): Promise<Model> {
  const { backend = "openai", model: name = "default" } = { ...settings.agent, ...choice };
  const known = serverBackends(settings).get(backend);
  if (known?.format !== "openai") throw new UsageError(`There is no backend ${backend}. Use openai.`);
  const server = locateServer(backend, known, settings, settings.agent.base_url);
  const contextTokens = settings.agent.context_tokens || contextTokensOf(name);
  const model = (await import("./openai/model.js")).createOpenAiModel({ ...server, name, contextTokens }, settings);
  return { ...model, send: withUniqueIds(withRetries(model.send, settings.agent.retries)) };
}
