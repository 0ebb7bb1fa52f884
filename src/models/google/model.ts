import type { Model } from "../../core/model.js";
import type { Settings } from "../../settings/settings.js";
import type { Endpoint } from "../endpoint.js";
import { createWireModel } from "../wire/model.js";
import { decoder } from "./reply.js";
import { encoder } from "./request.js";

/** A model behind the native Gemini API. */
export function createGoogleModel(endpoint: Endpoint, settings: Settings): Model {
  const path = `/models/${encodeURIComponent(endpoint.name.replace(/^models\//, ""))}:streamGenerateContent?alt=sse`;
  const headers = { ...(endpoint.apiKey && { "x-goog-api-key": endpoint.apiKey }) };
  return createWireModel(endpoint, { path, headers, framing: "events", encode: encoder(endpoint), decoder }, settings);
}
