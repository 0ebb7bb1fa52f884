import { createHash } from "node:crypto";
import {
  type Arguments,
  didYouMean,
  type ObjectSchema,
  ToolError,
  type ToolSpec,
  toJson,
} from "../../../core/index.js";
import { memberOf, textOf } from "../../../expr/values.js";
import { callComponent } from "../../../workflow/engine/component.js";
import { deeper, resultOf } from "../../../workflow/engine/run.js";
import { remember, step } from "../../../workflow/engine/steps.js";
import { compileCommand, compileTextMap, type Field, named, type Scope } from "../../../workflow/index.js";
import type { McpTarget } from "../../mcp/index.js";
import { componentSpec, toolNameOf } from "../tools.js";
import type { ChatToolSpec } from "./schema.js";

/** A tool that a chat offers its model. Only the file's own are there, never the agent's. */
export interface ChatTool extends ToolSpec {
  run(args: Arguments, scope: Scope): Promise<string>;
}

export function compileTools(field: Field): (scope: Scope) => ChatTool[] {
  const declared = field.items("tools").map(compileTool);
  const components = field.items("componentTools");
  field.findings.references.push(...components.map((name) => ({ to: "component" as const, field: name })));
  return (scope) => [...declared, ...components.map(({ value }) => componentTool(String(value), scope))].map(asStep);
}

/** A resumed chat asks its model anew, so a call is known by its arguments. */
function asStep(tool: ChatTool): ChatTool {
  return {
    ...tool,
    async run(args, scope) {
      const name = `${tool.name}:${createHash("sha256").update(toJson(args)).digest("hex").slice(0, 16)}`;
      return String(await step(scope, name, (inner) => tool.run(args, inner), args));
    },
  };
}

function compileTool(field: Field): ChatTool {
  const spec = field.value as ChatToolSpec;
  if (!spec.script && !spec.mcp) field.report("error", `The tool ${spec.name} does nothing. Give it a script or mcp.`);
  return {
    name: toolNameOf(spec.name),
    description: spec.description ?? "",
    parameters: parametersOf(spec),
    run: spec.mcp ? compileMcpCall(spec, field.at("mcp")) : (args, scope) => runResource(spec, args, scope),
  };
}

function parametersOf({ parameters = {} }: ChatToolSpec): ObjectSchema {
  const entries = Object.entries(parameters);
  const properties = entries.map(([name, { type = "string", required, itemsType = "string", ...rest }]) => [
    name,
    { type, ...rest, ...(type === "array" && { items: { type: itemsType } }) },
  ]);
  const required = entries.filter(([, parameter]) => parameter.required).map(([name]) => name);
  return { type: "object", properties: Object.fromEntries(properties), required };
}

async function runResource(spec: ChatToolSpec, args: Arguments, scope: Scope): Promise<string> {
  const { name, script = "", parameters = {} } = spec;
  const { workflow } = scope.run;
  const own = scope.component?.definition.resources.find(({ id }) => id === script);
  const resource = own ?? named("resource", script, workflow?.resources);
  // Only what is declared, or the model could set any value that the workflow relies on. An earlier call's are cleared.
  for (const [key, { default: fallback }] of Object.entries(parameters)) {
    for (const slot of [key, `tool_${name}_${key}`])
      remember(scope, "memory", slot, memberOf(args, key) ?? fallback ?? null);
  }
  return textOf(resultOf(await resource.body({ ...scope, depth: deeper(scope) })).data);
}

function componentTool(name: string, { run: { workflow } }: Scope): ChatTool {
  const component = named("component", name, workflow?.components);
  return {
    ...componentSpec(component),
    name: toolNameOf(name),
    run: async (args, scope) => textOf(resultOf(await callComponent(component, args, scope)).data),
  };
}

/** Calls the server's tool of the same name. A server lives for one call. */
function compileMcpCall({ name, mcp = {} }: ChatToolSpec, field: Field): ChatTool["run"] {
  const { url, server } = mcp;
  if (!url && !server) field.report("error", "mcp names no server. Give it a server or a url.");
  const command = compileCommand(field.at("server"), field.items("args"));
  const ownEnv = compileTextMap(field.at("env"));

  async function reach(scope: Scope): Promise<McpTarget> {
    if (url) {
      await scope.call.authorize({ url });
      return { url };
    }
    const { shell, settings } = scope.run.services.host;
    const { text, judged = text, env } = await command(scope);
    const grant = await scope.call.authorize({ command: { text: judged } });
    const { cwd } = settings;
    return { ...(await shell.confine(["bash", "-c", text], { cwd, grant, env: { ...env, ...ownEnv(scope) } })), cwd };
  }

  return async (args, scope) => {
    const { connectMcpServer } = await import("../../mcp/index.js");
    const { settings } = scope.run.services.host;
    const connection = await connectMcpServer(await reach(scope), { settings, signal: scope.call.signal });
    try {
      const tools = await connection.listTools();
      const tool = tools.find((each) => each.name === name);
      const names = tools.map((each) => each.name);
      if (!tool) throw new ToolError(`The MCP server has no tool ${name}.${didYouMean(name, names)}`);
      const { ok = true, text } = await connection.call(tool, args, scope.call);
      if (!ok) throw new ToolError(text);
      return text;
    } finally {
      await connection.close();
    }
  };
}
