import type { Model } from "../../core/model.js";
import type { Settings } from "../../settings/settings.js";
import type { Endpoint } from "../endpoint.js";
import { createWireModel } from "../wire/model.js";
import { decoder } from "./reply.js";
import { encoder } from "./request.js";

/** A model behind Anthropic's Messages API. */
export function createAnthropicModel(endpoint: Endpoint, settings: Settings): Model {
  const headers = { "anthropic-version": "2023-06-01", ...(endpoint.apiKey && { "x-api-key": endpoint.apiKey }) };
  return createWireModel(
    endpoint,
    { path: "/messages", headers, framing: "events", encode: encoder(endpoint), decoder },
    settings,
  );
}
