import type { Arguments, CallRequest, Schema, Tool } from "../core/index.js";
import {
  coerce,
  foldName,
  isRecord,
  PermissionError,
  parseArguments,
  refuseDeepNesting,
  TOOL_CALL,
  ToolError,
} from "../core/index.js";
import type { IncomingCall } from "./stage.js";

const ENVELOPES = ["arguments", "parameters", "args", "input"];

/** Finds the tool that a name or an alias means. A subagent's limit is checked on that tool, not on the name. */
export async function resolve(incoming: IncomingCall): Promise<void> {
  const { registry, turn, inner } = incoming;
  const request = inner ?? incoming.request;
  if (!incoming.tool) {
    if (!registry.find(request.name)) await incoming.awaitTools(turn);
    // Broken arguments are reported by the repair, and only once the tool is known to exist.
    const given = await parseArguments(request.arguments).catch(() => undefined);
    const resolved = registry.resolve(request.name, given);
    if (resolved.tool.name === TOOL_CALL) {
      incoming.inner = innerCall(resolved.tool, await parseArguments(request.arguments));
      return resolve(incoming);
    }
    Object.assign(incoming, resolved);
  }
  const tool = incoming.tool as Tool;
  if (turn.allows?.(tool) !== false) return;
  const why = turn.whyWithheld?.(tool);
  throw new PermissionError(`this agent may not use ${tool.label ?? tool.name}${why ? `, since ${why}` : ""}.`);
}

/** Some models put the arguments beside the name. */
function innerCall(envelope: Tool, args: Arguments): Omit<CallRequest, "id"> {
  const { name, ...rest } = typeof args.name === "string" ? args : renameKeys(envelope, args);
  if (typeof name !== "string") throw new ToolError(`Name the tool to call: ${signatureOf(envelope)}.`);
  const [key = "", ...others] = Object.keys(rest);
  const isWrapped = ENVELOPES.includes(key) && others.length === 0 && isRecord(rest[key]);
  return { name, arguments: rest.arguments ?? (isWrapped ? rest[key] : rest) };
}

/** From what the model sent to the schema's own names and types. */
export async function repair(incoming: IncomingCall): Promise<void> {
  const tool = incoming.tool as Tool;
  const renamed = renameKeys(tool, unwrap(tool, await parseArguments((incoming.inner ?? incoming.request).arguments)));
  const meant = incoming.variant?.(renamed) ?? renamed;
  incoming.args = coerce(tool.parameters, tool.reshape?.(meant) ?? meant) as Arguments;
  incoming.strays = straysOf(tool, incoming.args);
  // Coercion may have parsed JSON that came as text.
  refuseDeepNesting(incoming.args);
}

export async function validate(incoming: IncomingCall): Promise<void> {
  const tool = incoming.tool as Tool;
  const { findFaults } = await import("../core/validate.js");
  const faults = findFaults(tool.parameters, incoming.args);
  if (faults.length > 0) throw new ToolError(`Invalid arguments: ${faults.join("; ")}. Call ${signatureOf(tool)}.`);
  incoming.args = (await tool.mend?.(incoming.args)) ?? incoming.args;
}

function straysOf({ parameters, unlisted = [] }: Tool, args: Arguments): string[] {
  const { properties, additionalProperties }: Schema = parameters;
  if (!properties || additionalProperties || unlisted === "any") return [];
  return Object.keys(args).filter(
    (key) => !Object.hasOwn(properties, key) && !unlisted.includes(key) && args[key] !== null,
  );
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

export function signatureOf({ name, parameters }: Tool): string {
  const { properties = {}, required = [] }: Schema = parameters;
  const fields = Object.entries(properties).map(([key, { type = "any", enum: choices }]) => {
    return `${key}${required.includes(key) ? "" : "?"}: ${choices?.join("|") ?? type}`;
  });
  return `${name}({${fields.join(", ")}})`;
}
