// What a program gives in place of the settings: a model of its own, or a key.

import { addUsage, type Model, ModelError, NO_USAGE, type OwnModel, UsageError } from "../core/index.js";
import type { Environment, Settings } from "../settings/settings.js";
import { CUSTOM_KEY, serverBackends } from "./backends.js";
import { settingsChoice } from "./select.js";
import { withUniqueIds } from "./wrappers/send.js";

const USUAL_WINDOW = 128_000;

export function adoptModel(own: OwnModel, { agent }: Settings): Model {
  if (typeof own.send !== "function") throw new UsageError("model must be a name, or an object with a send function.");
  const name = own.name ?? "model";
  return {
    backend: "own",
    name,
    contextTokens: own.contextTokens ?? USUAL_WINDOW,
    send: withUniqueIds(async (request, { signal, emit }) => {
      let hasStreamed = false;
      const reply = await own.send(request, {
        signal,
        emit(event) {
          hasStreamed ||= event.type === "text";
          emit(event);
        },
      });
      if (typeof reply?.text !== "string" && !Array.isArray(reply?.calls))
        throw new ModelError(`The send function of ${name} must return { text, calls }.`);
      const { text = "", calls = [], truncated = false, reasoning } = reply;
      if (agent.max_cost && reply.usage?.cost_usd === undefined)
        throw new ModelError(`${name} gave no usage.cost_usd, so maxCost cannot be kept.`);
      if (text && !hasStreamed) emit({ type: "text", text });
      const usage = addUsage(NO_USAGE, { ...NO_USAGE, ...reply.usage });
      return { text, reasoning, truncated, usage, calls: calls.map((call) => ({ id: "", arguments: {}, ...call })) };
    }),
    async close() {},
  };
}

/** The environment with a key in the chosen backend's variable, where it is masked and withheld like any other. */
export function withKey(apiKey: string, settings: Settings): Environment {
  const { backend, baseUrl } = settingsChoice(settings);
  if (!backend)
    throw new UsageError("apiKey needs to know whose key it is. Give backend, baseUrl, or a model as backend/name.");
  const known = serverBackends(settings).get(backend);
  const name = baseUrl ? CUSTOM_KEY : known?.keys[0];
  if (!name || known?.custom?.api_key_command) throw new UsageError(`The backend ${backend} takes no apiKey.`);
  return { ...settings.env, [name]: apiKey };
}
