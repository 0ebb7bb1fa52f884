import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Emit, warning } from "../../core/event.js";
import type { Feature } from "../../core/feature.js";
import { lazy } from "../../core/lazy.js";
import type { Tool } from "../../core/tool.js";
import { NESTED } from "../../services/mcp/link.js";
import { createMcpServer, type McpServer } from "../../services/mcp/server.js";
import type { Settings } from "../../settings/settings.js";
import { mcpCommand } from "../../tools/mcp/command.js";
import { mcpTools } from "../../tools/mcp/index.js";
import type { FeatureMaker, Runtime } from "../types.js";

/** Servers start with the first session, or the first wait for tools, so a call of a built-in tool starts none. */
export const mcp: FeatureMaker = async (runtime) => {
  const { host, features } = runtime;
  const closing = new AbortController();
  const unreported = new Set<string>();
  const warn = (text: string): void => void unreported.add(text);
  let tools: Tool[] = [];

  function toolsChanged(): void {
    const others = features.flatMap((each) => (each === feature ? [] : (each.tools ?? [])));
    tools = mcpTools(servers, others);
  }

  const servers: McpServer[] = Object.entries(await configuredServers(runtime)).map(([name, config]) =>
    createMcpServer(name, config, host.settings, { closing: closing.signal, warn, toolsChanged }),
  );

  const connectAll = lazy(() => Promise.all(servers.map((server) => server.config.enabled && server.connect())));
  const start = async (): Promise<unknown> => runtime.toolSet !== "lean" && connectAll();

  function report(emit: Emit): void {
    for (const text of unreported) emit(warning(host.secrets.redact(text)));
    unreported.clear();
  }

  const feature: Feature = {
    get tools() {
      return tools;
    },
    commands: [mcpCommand({ host, servers, closing: closing.signal, warn })],
    async ready(emit) {
      await start();
      for (const { name, state } of servers) {
        if (state === "connecting")
          warn(`MCP server ${name}: It is still connecting. Raise its timeout to wait longer.`);
      }
      report(emit);
    },
    async instructions() {
      void start();
      return undefined;
    },
    async remind(turn) {
      void start();
      report(turn.emit);
      return undefined;
    },
    async close() {
      closing.abort();
      await Promise.all(servers.map((server) => server.disconnect()));
    },
  };
  return feature;
};

async function configuredServers({ host, options }: Runtime): Promise<Settings["mcp"]["servers"]> {
  const { settings, secrets } = host;
  if (settings.env[NESTED]) return {};
  const path = join(settings.cwd, ".mcp.json");
  if (existsSync(path)) {
    const { readProjectServers } = await import("../../services/mcp/project-file.js");
    // They join the settings, which is where secrets are looked for.
    Object.assign(settings.mcp.servers, readProjectServers(path, settings, options.trust ?? false));
    secrets.rereadSettings();
  }
  return settings.mcp.servers;
}
