import type { Model, ModelListener } from "../core/index.js";
import type { Settings } from "../settings/settings.js";
import type { ModelChoice } from "./backends.js";
import { openModel } from "./open.js";

/** The agent's own model, with its fallbacks. A model that a workflow or a subagent names has none. */
export async function openAgentModel(
  settings: Settings,
  listener: ModelListener,
  choice?: ModelChoice,
): Promise<Model> {
  const model = await openModel(settings, listener, choice);
  if (settings.agent.fallback.length === 0) return model;
  return (await import("./fallback.js")).withFallbacks(model, settings, listener).catch(async (error) => {
    await model.close();
    throw error;
  });
}
