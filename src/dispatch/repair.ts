import { parseArguments } from "../core/arguments.js";
import { refuseDeepNesting } from "../core/bounds.js";
import { ToolError } from "../core/errors.js";
import type { Arguments } from "../core/message.js";
import { coerce, foldName, isRecord, type Schema } from "../core/schema.js";
import type { Tool } from "../core/tool.js";
import type { Resolved } from "./registry.js";

const ENVELOPES = ["arguments", "parameters", "args", "input"];

/** From what the model sent to arguments that fit the tool's schema, or to an error that says what does not. */
export async function repairArguments({ tool, variant }: Resolved, raw: unknown): Promise<Arguments> {
  const renamed = renameKeys(tool, unwrap(tool, await parseArguments(raw)));
  const meant = variant?.(renamed) ?? renamed;
  const args = coerce(tool.parameters, tool.reshape?.(meant) ?? meant) as Arguments;
  // Coercion may have parsed JSON that came as text.
  refuseDeepNesting(args);
  const { findFaults } = await import("../core/validate.js");
  const faults = findFaults(tool.parameters, args);
  if (faults.length > 0) throw new ToolError(`Invalid arguments: ${faults.join("; ")}. Call ${signatureOf(tool)}.`);
  return (await tool.mend?.(args)) ?? args;
}

/** Small models repeat the envelope inside itself. */
function unwrap({ parameters }: Tool, args: Arguments): Arguments {
  const [[key = "", inner] = [], ...others] = Object.entries(args);
  const isEnvelope =
    others.length === 0 && ENVELOPES.includes(key) && parameters.properties && !parameters.properties[key];
  return isEnvelope && isRecord(inner) ? inner : args;
}

/** A parameter's own name beats its synonyms. */
function renameKeys({ parameters, synonyms = {} }: Tool, args: Arguments): Arguments {
  const names = Object.keys(parameters.properties ?? {});
  const renamed = { ...args };
  for (const name of names.filter((each) => args[each] === undefined || args[each] === null)) {
    const strays = Object.keys(renamed).filter((key) => !names.includes(key));
    const spellings = [name, ...(synonyms[name] ?? [])].map(foldName);
    const [key] = spellings.flatMap((spelling) => strays.filter((stray) => foldName(stray) === spelling));
    if (key === undefined) continue;
    renamed[name] = renamed[key];
    delete renamed[key];
  }
  return renamed;
}

function signatureOf({ name, parameters }: Tool): string {
  const { properties = {}, required = [] }: Schema = parameters;
  const fields = Object.entries(properties).map(([key, { type = "any", enum: choices }]) => {
    return `${key}${required.includes(key) ? "" : "?"}: ${choices?.join("|") ?? type}`;
  });
  return `${name}({${fields.join(", ")}})`;
}
