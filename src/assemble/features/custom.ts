import { UsageError } from "../../core/errors.js";
import type { Tool } from "../../core/tool.js";
import type { FeatureMaker } from "../types.js";

/** The library caller's tools. They were asked for by name, so every tool set has them. */
export const custom: FeatureMaker = ({ options, features }) => {
  const taken = new Set(features.flatMap(({ tools = [] }) => tools.map(({ name }) => name)));
  const tools = (options.tools ?? []).map((tool): Tool => {
    if (!/^[\w-]{1,64}$/.test(tool.name ?? ""))
      throw new UsageError(`The tool name ${tool.name} must be 1 to 64 letters, digits, _ or -.`);
    if (taken.has(tool.name))
      throw new UsageError(`There is already a tool named ${tool.name}. Give yours another name.`);
    if (tool.parameters?.type !== "object")
      throw new UsageError(`The parameters of ${tool.name} must be a JSON Schema of type "object".`);
    taken.add(tool.name);
    // What does not say how much it needs is taken to need the most.
    const clearance = ["none", "read", "write"].includes(tool.clearance) ? tool.clearance : "exec";
    return { advertised: true, lean: true, ...tool, clearance };
  });
  return { tools };
};
