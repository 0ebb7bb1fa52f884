import { join } from "node:path";
import { ModelError } from "../../core/errors.js";
import type { ModelListener } from "../../core/model.js";
import { installEngine, PLATFORM } from "../../host/downloads/engine.js";
import type { Settings } from "../../settings/settings.js";

const ENGINE = { title: "the local engine", name: "node-llama-cpp", version: "3.21.1" };
const PREBUILT: Record<string, string> = {
  "linux-x64": "linux-x64",
  "linux-arm64": "linux-arm64",
  "darwin-x64": "mac-x64",
  "darwin-arm64": "mac-arm64-metal",
};

/** Gives the path of the engine's main module. */
export async function installLlama(settings: Settings, listener: ModelListener): Promise<string> {
  const prebuilt = PREBUILT[PLATFORM];
  if (!prebuilt) throw new ModelError(`The local engine has no build for ${PLATFORM}. Use Ollama or a provider's key.`);
  const folder = await installEngine({ ...ENGINE, companions: [`@node-llama-cpp/${prebuilt}`] }, settings, listener);
  return join(folder, "dist/index.js");
}
