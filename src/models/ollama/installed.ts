import type { Settings } from "../../settings/settings.js";
import type { ModelServer } from "../endpoint.js";
import { inquire } from "../wire/exchange.js";

export const DEFAULT_MODEL = "llama3.2";

export interface InstalledModel {
  name: string;
  takesTools: boolean;
}

export interface ModelFacts {
  capabilities?: string[];
  /** The Modelfile's parameters, one a line. */
  parameters?: string;
  /** Set for a model that runs in Ollama's cloud. */
  remote_host?: string;
  model_info?: Record<string, unknown>;
}

/** What Ollama knows of a model. A failure is left for the first request to explain. */
export async function showModel(
  server: ModelServer,
  model: string,
  settings: Settings,
  signal: AbortSignal,
): Promise<ModelFacts> {
  try {
    return await inquire(server, { path: "/api/show", body: { model }, signal }, settings);
  } catch {
    signal.throwIfAborted();
    return {};
  }
}

/** The models that can chat, newest first. Undefined means that no Ollama answers. */
export async function installedModels(
  server: ModelServer,
  settings: Settings,
  signal: AbortSignal,
): Promise<InstalledModel[] | undefined> {
  try {
    const { models } = await inquire<{ models: { name: string }[] }>(server, { path: "/api/tags", signal }, settings);
    const described = models.map(async ({ name }) => {
      const { capabilities = [] } = await showModel(server, name, settings, signal);
      if (capabilities.includes("embedding")) return [];
      return [{ name: name.replace(/:latest$/, ""), takesTools: capabilities.includes("tools") }];
    });
    return (await Promise.all(described)).flat();
  } catch {
    signal.throwIfAborted();
    return undefined;
  }
}

export function preferredModel(installed: InstalledModel[]): string | undefined {
  const preferred =
    installed.find(({ name }) => name === DEFAULT_MODEL) ??
    installed.find(({ name }) => name.startsWith(`${DEFAULT_MODEL}:`)) ??
    installed.find(({ takesTools }) => takesTools);
  return preferred?.name;
}
