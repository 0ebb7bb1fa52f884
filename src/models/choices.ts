import type { Settings } from "../settings/settings.js";
import { type Backend, keyNameIn, serverBackends } from "./backends.js";
import { locateServer } from "./endpoint.js";
import { describeLocalModels } from "./local/catalog.js";
import { installedModels } from "./ollama/installed.js";
import { settingsChoice } from "./select.js";
import { inquire } from "./wire/exchange.js";

export interface ModelOffer {
  backend: string;
  model: string;
  note: string;
}

/** What this machine can use now. A backend whose key is set is listed by its default model, and is not asked. */
export async function listModels(settings: Settings, signal: AbortSignal): Promise<ModelOffer[]> {
  const own = settingsChoice(settings);
  const lists = [...serverBackends(settings)].map(async ([name, backend]) => {
    const baseUrl = name === own.backend ? own.baseUrl : undefined;
    // A server that is down or lacks its key is just not a choice.
    const models = await modelsOf(name, backend, baseUrl, settings, signal).catch(() => []);
    return models.map((entry) => ({ backend: name, ...entry }));
  });
  const served = (await Promise.all(lists)).flat();
  signal.throwIfAborted();
  const ollamaFirst = served.toSorted((a, b) => Number(b.backend === "ollama") - Number(a.backend === "ollama"));
  return [...ollamaFirst, ...describeLocalModels(settings).map((entry) => ({ backend: "local", ...entry }))];
}

async function modelsOf(
  name: string,
  backend: Backend,
  baseUrl: string | undefined,
  settings: Settings,
  signal: AbortSignal,
): Promise<Omit<ModelOffer, "backend">[]> {
  if (backend.cloud) {
    const key = keyNameIn(settings, backend.keys);
    return key && backend.defaultModel ? [{ model: backend.defaultModel, note: `${key} is set` }] : [];
  }
  const server = locateServer(name, backend, settings, baseUrl);
  if (backend.format === "ollama") {
    const installed = (await installedModels(server, settings, signal)) ?? [];
    return installed.map(({ name, takesTools }) => ({
      model: name,
      note: takesTools ? "installed" : "takes no tools",
    }));
  }
  if (backend.defaultModel && (!baseUrl || backend.format !== "chat")) {
    return server.apiKey || server.authorize ? [{ model: backend.defaultModel, note: `${server.keyName} is set` }] : [];
  }
  const { data } = await inquire<{ data: { id: string }[] }>(server, { path: "/models", signal }, settings);
  return data.map(({ id }) => ({ model: id, note: `at ${new URL(server.baseUrl).host}` }));
}
