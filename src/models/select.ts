import type { ModelListener } from "../core/index.js";
import type { Settings } from "../settings/settings.js";
import { isEmbedded, type ModelChoice, type Selection, serverBackends } from "./backends.js";

/** Decides on a backend. It looks at the machine only when neither the choice nor the settings name one. */
export async function selectModel(
  settings: Settings,
  listener: ModelListener,
  choice: ModelChoice,
): Promise<Selection> {
  const own = settingsChoice(settings);
  const wanted = readChoice(choice, settings);

  if (wanted.backend && wanted.backend !== own.backend) return { backend: wanted.backend, model: wanted.model };
  const model = wanted.model ?? own.model;
  if (own.backend) return { backend: own.backend, model, baseUrl: own.baseUrl };
  return (await import("./automatic.js")).selectAutomatically(model, settings, listener);
}

/** What the settings name. Their base URL belongs to this backend and no other. */
export function settingsChoice(settings: Settings): Partial<Selection> {
  const baseUrl = settings.agent.base_url || undefined;
  const { backend = baseUrl && "openai", model } = readChoice(settings.agent, settings);
  return { backend, model, baseUrl };
}

/** Finds the backend that a model's name implies, unless one is given. */
function readChoice(choice: ModelChoice, settings: Settings): ModelChoice {
  const model = choice.model?.trim() || undefined;
  const backends = serverBackends(settings);
  const spelled = (name: string): string => (backends.has(name) ? name : name.toLowerCase());
  if (choice.backend) return { backend: spelled(choice.backend.trim()), model };

  const [, prefix = "", rest] = /^([^/]+)\/(.*)$/.exec(model ?? "") ?? [];
  const backend = spelled(prefix);
  if (backends.has(backend) || isEmbedded(backend)) return { backend, model: rest || undefined };
  // Servers list their models by file name too.
  const extension = settings.agent.base_url ? undefined : /\.(gguf|llamafile)$/i.exec(model ?? "")?.[1];
  return { backend: extension?.toLowerCase(), model };
}
