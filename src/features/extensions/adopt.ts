// A user's code is not held to the types, and its faults must not end a turn.

import type { Arguments, StandardSchema, Tool, ToolOutput, UserCommand } from "../../core/index.js";
import {
  didYouMean,
  isRecord,
  isStandardSchema,
  jsonSchemaOf,
  lazy,
  messageOf,
  parseWith,
  race,
  ToolError,
  tryJson,
  UsageError,
} from "../../core/index.js";
import type { FeatureContext, FeatureParts } from "../feature.js";

const HANDLERS = [
  "instructions",
  "start",
  "onEvent",
  "remind",
  "annotate",
  "afterReply",
  "beforeStop",
  "afterTurn",
  "close",
] as const;
const KEYS = ["tools", "commands", ...HANDLERS];
const OUTPUT_KEYS = ["text", "ok", "details", "images", "paged", "lasting", "empty", "isFresh"];
/** How long a session waits for `start`. */
const START_MS = 10_000;

/** Checks what an extension gave, and turns whatever its handlers throw into a warning that names it. */
export function adopt(parts: FeatureParts, name: string, { registry, warn }: FeatureContext): FeatureParts {
  if (!isRecord(parts as unknown)) throw new UsageError("An extension must return an object, such as { tools: [] }.");
  for (const key of Object.keys(parts).filter((each) => !KEYS.includes(each)))
    warn(`The extension ${name} has ${key}, which means nothing to Handloom.${didYouMean(key, KEYS)}`);

  function guarded(key: (typeof HANDLERS)[number]): unknown {
    const handler: unknown = parts[key];
    if (handler === undefined || (key === "instructions" && typeof handler === "string")) return handler;
    if (typeof handler !== "function") throw new UsageError(`${key} must be a function.`);
    return async (...args: unknown[]) => {
      try {
        const working = Promise.resolve(handler.apply(parts, args));
        const value = await (key === "start" ? race(working, { late: START_MS }) : working);
        return typeof value === "string" ? value : undefined;
      } catch (error) {
        warn(`The extension ${name} failed in ${key}: ${messageOf(error)}`);
        return undefined;
      }
    };
  }

  // A lone call starts no feature, but an extension's tool may count on its own start.
  const start = lazy(async () => (guarded("start") as FeatureParts["start"])?.());
  const taken = new Set(registry.all().map((tool) => tool.name));
  return {
    ...Object.fromEntries(HANDLERS.map((key) => [key, guarded(key)])),
    start,
    tools: listOf(parts.tools, "tools").map((tool) => adoptTool(tool, taken, start)),
    commands: listOf(parts.commands, "commands").map(adoptCommand),
  };
}

function listOf<Item>(items: Item[] | undefined, key: string): Item[] {
  if (items === undefined || (Array.isArray(items) && items.every(isRecord))) return items ?? [];
  throw new UsageError(`${key} must be a list of objects.`);
}

/** It was asked for by name, so every tool set has it. */
function adoptTool(given: Tool, taken: Set<string>, start: () => Promise<void>): Tool {
  const tool = isStandardSchema(given.parameters) ? withJsonSchema(given, given.parameters) : given;
  if (!/^[\w-]{1,64}$/.test(tool.name ?? ""))
    throw new UsageError(`The tool name ${tool.name} must be 1 to 64 letters, digits, _ or -.`);
  if (taken.has(tool.name))
    throw new UsageError(`There is already a tool named ${tool.name}. Give yours another name.`);
  if (tool.parameters?.type !== "object")
    throw new UsageError(`The parameters of ${tool.name} must be a JSON Schema of type "object".`);
  if (typeof tool.run !== "function") throw new UsageError(`The tool ${tool.name} needs a run function.`);
  taken.add(tool.name);
  const run: Tool["run"] = (args, call) => start().then(async () => outputOf(await tool.run(args, call)));
  // What does not say how much it needs is taken to need the most.
  const clearance = ["none", "read", "write"].includes(tool.clearance) ? tool.clearance : "exec";
  const outputSchema = isStandardSchema(tool.outputSchema)
    ? (jsonSchemaOf(tool.outputSchema, `The outputSchema of ${tool.name}`) as unknown as Tool["parameters"])
    : tool.outputSchema;
  return { advertised: true, lean: true, ...tool, outputSchema, description: tool.description ?? "", clearance, run };
}

/** The model is shown the JSON Schema, and the schema's own library then checks the rest and fills in its defaults. */
function withJsonSchema(tool: Tool, schema: StandardSchema): Tool {
  return {
    ...tool,
    parameters: jsonSchemaOf(schema, `The parameters of ${tool.name}`) as unknown as Tool["parameters"],
    async mend(args) {
      const { value, faults } = await parseWith(schema, args);
      if (faults.length > 0) throw new ToolError(`Invalid arguments: ${faults.join("; ")}.`);
      return tool.mend ? tool.mend(value as Arguments) : (value as Arguments);
    },
  };
}

/** Anything but a text, or an output with no keys of its own, is data, which the model gets as JSON. */
function outputOf(returned: unknown): string | ToolOutput {
  if (returned === undefined || typeof returned === "string") return returned as string;
  const fields = isRecord(returned) ? returned : {};
  if (typeof fields.text === "string" && Object.keys(fields).every((key) => OUTPUT_KEYS.includes(key)))
    return returned as ToolOutput;
  const text = JSON.stringify(returned, (_key, value) => {
    if (value instanceof Map || value instanceof Set) return [...value];
    return typeof value === "bigint" ? String(value) : value;
  });
  return { text, ok: fields.ok !== false, details: { value: tryJson(text) } };
}

function adoptCommand(command: UserCommand): UserCommand {
  const name = String(command.name ?? "").replace(/^\//, "");
  if (!/^[\p{L}\d_:-]+$/u.test(name) || typeof command.run !== "function")
    throw new UsageError(`The command /${name} needs a name of letters, digits, _ or -, and a run function.`);
  return {
    name,
    description: command.description ?? "",
    hint: command.hint,
    async run(input) {
      const outcome: unknown = await command.run(input);
      if (isRecord(outcome) && typeof outcome.prompt === "string") return { prompt: outcome.prompt };
      return { text: String((isRecord(outcome) ? outcome.text : outcome) ?? "") };
    },
  };
}
