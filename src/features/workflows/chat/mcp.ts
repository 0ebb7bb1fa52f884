import { ToolError } from "../../../core/errors.js";
import { didYouMean } from "../../../core/matching.js";
import type { Arguments } from "../../../core/message.js";
import { compileCommand } from "../../../workflow/code/command.js";
import type { Scope } from "../../../workflow/definitions.js";
import { compileTextMap } from "../../../workflow/engine/fields.js";
import type { Field } from "../../../workflow/format/field.js";
import type { McpTarget } from "../../mcp/index.js";
import type { ChatToolSpec } from "./schema.js";

/** Calls the server's tool of the same name. A server lives for one call. */
export function compileMcpCall(
  { name, mcp = {} }: ChatToolSpec,
  field: Field,
): (args: Arguments, scope: Scope) => Promise<string> {
  const { url, server } = mcp;
  if (!url && !server) field.report("error", "mcp names no server. Give it a server or a url.");
  const command = compileCommand(field.at("server"), field.at("args").items());
  const ownEnv = compileTextMap(field.at("env"));

  async function reach(scope: Scope): Promise<McpTarget> {
    if (url) {
      await scope.call.authorize({ url });
      return { url };
    }
    const { shell, settings } = scope.run.services.host;
    const { text, judged = text, env } = await command(scope);
    await scope.call.authorize({ command: { text: judged } });
    const { cwd } = settings;
    return { ...(await shell.confine(["bash", "-c", text], { cwd, env: { ...env, ...ownEnv(scope) } })), cwd };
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
