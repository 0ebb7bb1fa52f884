import type { Model } from "../core/index.js";
import type { Settings } from "../settings/settings.js";
import type { Hosting } from "./anthropic/model.js";
import { entryFor } from "./catalog/entry.js";
import type { ModelServer } from "./endpoint.js";

/** One model of a server, through the client of that server's format. Only that client is loaded. */
export async function connect(
  server: ModelServer,
  name: string,
  settings: Settings,
  hosting?: Hosting,
): Promise<Model> {
  const { contextTokens, outputTokens } = entryFor({ backend: server.backend, name }, settings);
  const endpoint = { ...server, name, contextTokens, outputTokens };
  switch (server.format) {
    case "responses":
      return (await import("./responses/model.js")).createResponsesModel(endpoint, settings);
    case "anthropic":
      return (await import("./anthropic/model.js")).createAnthropicModel(endpoint, settings, hosting);
    case "google":
      return (await import("./google/model.js")).createGoogleModel(endpoint, settings);
    default:
      return (await import("./openai/model.js")).createOpenAiModel(endpoint, settings);
  }
}
