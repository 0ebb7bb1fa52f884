import type { Model } from "../../core/model.js";
import type { Settings } from "../../settings/settings.js";
import { bearer, type Endpoint } from "../endpoint.js";
import { createWireModel } from "../wire/model.js";
import { decoder } from "./reply.js";
import { encoder } from "./request.js";

/** A model behind chat completions, as compatible servers speak it. */
export function createOpenAiModel(endpoint: Endpoint, settings: Settings): Model {
  return createWireModel(
    endpoint,
    { path: "/chat/completions", headers: bearer(endpoint), framing: "events", encode: encoder(endpoint), decoder },
    settings,
  );
}
