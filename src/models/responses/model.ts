import type { Model } from "../../core/model.js";
import type { Settings } from "../../settings/settings.js";
import { bearer, type Endpoint } from "../endpoint.js";
import { createWireModel } from "../wire/model.js";
import { decoder } from "./reply.js";
import { encoder } from "./request.js";

/** A model behind OpenAI's Responses API. Nothing is stored there: each request carries the whole history. */
export function createResponsesModel(endpoint: Endpoint, settings: Settings): Model {
  return createWireModel(
    endpoint,
    {
      path: "/responses",
      headers: bearer(endpoint),
      framing: "events",
      encode: encoder(endpoint),
      decoder: (draft) => decoder(draft, endpoint),
    },
    settings,
  );
}
