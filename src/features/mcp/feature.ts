import { existsSync } from "node:fs";
import { join } from "node:path";
import { lazy } from "../../core/async.js";
import type { Tool } from "../../core/tool.js";
import type { Settings } from "../../settings/settings.js";
import type { Feature, FeatureContext } from "../feature.js";
import { mcpCommand } from "./command.js";
import { NESTED } from "./link.js";
import { createMcpServer, type McpServer } from "./server.js";
import { mcpTools } from "./tools.js";

/** Servers start with the runtime, so a lone call of a built-in tool starts none. */
export const mcp: Feature = async (context) => {
  const { host, registry, warn } = context;
  const closing = new AbortController();
  let tools: Tool[] = [];

  function toolsChanged(): void {
    const others = registry.all().filter((tool) => !tools.includes(tool));
    tools = mcpTools(servers, others);
  }

  const servers: McpServer[] = Object.entries(await configuredServers(context)).map(([name, config]) =>
    createMcpServer(name, config, host.settings, { closing: closing.signal, warn, toolsChanged }),
  );

  const connectAll = lazy(async () => {
    await Promise.all(servers.map((server) => server.config.enabled && server.connect()));
    for (const { name, state } of servers) {
      if (state === "connecting") warn(`MCP server ${name}: It is still connecting. Raise its timeout to wait longer.`);
    }
  });
  const start = async (): Promise<void> => (context.toolSet === "lean" ? undefined : connectAll());

  return {
    get tools() {
      return tools;
    },
    commands: [mcpCommand({ host, servers, closing: closing.signal, warn })],
    start,
    // The user may have left the lean set since the start.
    onEvent: ({ type }) => type === "turn_start" && void start(),
    async close() {
      closing.abort();
      await Promise.all(servers.map((server) => server.disconnect()));
    },
  };
};

export async function configuredServers({ host, options, warn }: FeatureContext): Promise<Settings["mcp"]["servers"]> {
  const { settings, secrets } = host;
  if (settings.env[NESTED]) return {};
  const path = join(settings.cwd, ".mcp.json");
  if (!existsSync(path)) return settings.mcp.servers;
  const servers = (await import("./project-file.js")).readProjectServers(path, settings, { ...options, warn });
  secrets.learn({ mcp: { servers } });
  return { ...settings.mcp.servers, ...servers };
}
