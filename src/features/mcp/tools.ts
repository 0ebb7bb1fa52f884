import type { Tool } from "../../core/tool.js";
import { isLoopback } from "../../host/net/proxy.js";
import type { McpTool } from "./listing.js";
import { safeName, withDigest } from "./names.js";
import type { McpServer } from "./server.js";

/** Every server's tools, under names that none of `others` has. */
export function mcpTools(servers: McpServer[], others: Tool[]): Tool[] {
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
    clearance: "exec",
    annotations: { idempotent: isIdempotent, openWorld: true, unwatched: isElsewhere },
    memo: isIdempotent ? "turn" : undefined,
    run: (args, call) => server.call(tool, args, call),
  };
}
