import { basename, isAbsolute } from "node:path";
import type { ModelName } from "../../core/model.js";
import type { Settings } from "../../settings/settings.js";

export const TRAILER_ADDRESS = "noreply@handloom.invalid";

/** The line that the agent's commits end with, or undefined where it is switched off. */
export function trailerFor({ git, identity }: Settings, model?: ModelName): string | undefined {
  if (!git.trailer) return undefined;
  const unnamed = model && !identity.email ? `handloom (${describe(model)})` : "handloom";
  const line = `Co-Authored-By: ${identity.name || unnamed} <${identity.email || TRAILER_ADDRESS}>`;
  return line.replace(/\s+/g, " ");
}

/** A model file's name has its publisher in it already. A path on this machine does not belong in a commit. */
function describe({ backend, name }: ModelName): string {
  if (backend !== "gguf" && backend !== "llamafile") return `${backend}/${name}`;
  return `${isAbsolute(name) || /^[.~]/.test(name) ? basename(name) : name} ${backend}`;
}
