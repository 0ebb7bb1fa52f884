import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Arguments, lazy, type Tool } from "../../core/index.js";
import { isLoopback } from "../../host/net/proxy.js";
import type { Settings } from "../../settings/settings.js";
import type { Feature, FeatureContext } from "../feature.js";
import { mcpCommand } from "./command.js";
import { passInstructions } from "./instructions.js";
import { restoreLongIntegers } from "./integers.js";
import { NESTED } from "./link.js";
import type { McpTool } from "./listing.js";
import { safeName, withDigest } from "./names.js";
import { promptCommands } from "./prompts.js";
import { createMcpServer, type McpServer } from "./server.js";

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
    createMcpServer(name, config, host, { closing: closing.signal, warn, toolsChanged }),
  );

  const connectAll = lazy(async () => {
    await Promise.all(servers.map((server) => server.config.enabled && server.connect()));
    for (const { name, state } of servers) {
      if (state === "connecting") warn(`MCP server ${name}: It is still connecting. Raise its timeout to wait longer.`);
    }
  });
  const start = async (): Promise<void> => (context.toolSet === "lean" ? undefined : connectAll());
  const command = mcpCommand({ host, servers, closing: closing.signal, warn });

  return {
    get tools() {
      return tools;
    },
    get commands() {
      return [command, ...servers.flatMap(promptCommands)];
    },
    ...(servers.length > 0 && passInstructions(servers, context)),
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

/** Every server's tools, under names that none of `others` has. */
function mcpTools(servers: McpServer[], others: Tool[]): Tool[] {
  const taken = new Set(others.map(({ name }) => name));
  return servers.flatMap((server) =>
    server.tools.map((tool) => {
      const label = `${server.name}.${tool.name}`;
      const plain = safeName(`${server.name}__${tool.name}`);
      const name = taken.has(plain) ? withDigest(plain, label) : plain;
      taken.add(name);
      // Models and users know this spelling from other agents.
      const aliases = [`mcp__${server.name}__${tool.name}`];
      return { name, label, aliases, ...behaviourOf(server, tool) };
    }),
  );
}

/** What a server says of its own tools, such as that one only reads, is never believed. */
function behaviourOf(server: McpServer, tool: McpTool): Omit<Tool, "name"> {
  const { url, idempotent } = server.config;
  const isIdempotent = Array.isArray(idempotent) ? idempotent.includes(tool.name) : idempotent;
  const isElsewhere = url ? !isLoopback(new URL(url)) : false;
  return {
    description: tool.description,
    parameters: tool.parameters,
    // A schema that names no parameter may stand for any.
    unlisted: Object.keys(tool.parameters.properties ?? {}).length === 0 ? "any" : [],
    reshape: (args) => restoreLongIntegers([tool.parameters], args) as Arguments,
    clearance: "exec",
    annotations: { idempotent: isIdempotent, openWorld: true, unwatched: isElsewhere },
    memo: isIdempotent ? "turn" : undefined,
    run: (args, call) => server.call(tool, args, call),
  };
}
