import { messageOf, plural, summarise, type UserCommand } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import type { McpServer } from "./server.js";

const USAGE = "Use /mcp, or /mcp followed by tools, reconnect, login or logout and a server's name.";
const NO_SERVERS = "No MCP server is set up. Add [mcp.servers.NAME] to your settings, or a .mcp.json to the project.";

interface Context {
  host: Host;
  servers: McpServer[];
  /** Aborts when Handloom closes. */
  closing: AbortSignal;
  warn(text: string): void;
}

type Action = (server: McpServer, context: Context) => string | Promise<string>;

const ACTIONS = new Map<string, Action>(Object.entries({ tools, reconnect, login, logout }));

export function mcpCommand(context: Context): UserCommand {
  const { host, servers } = context;

  async function answer(input: string): Promise<string> {
    if (servers.length === 0) return NO_SERVERS;
    const [, verb = "", name] = /^(\S*)\s*(.*)$/s.exec(input.trim()) ?? [];
    if (!verb) return servers.map(describe).join("\n");
    const action = ACTIONS.get(verb.toLowerCase());
    if (!action || !name) return USAGE;
    const server = servers.find((each) => each.name === name);
    if (!server) return `There is no server named ${name}. There are: ${servers.map((each) => each.name).join(", ")}.`;
    return server.config.enabled ? action(server, context) : describe(server);
  }

  return {
    name: "mcp",
    description: "Show the MCP servers; or tools, reconnect, login or logout NAME",
    run: async (input) => ({ text: host.secrets.redact(await answer(input)) }),
  };
}

function describe({ name, config, state, fault, tools, prompts }: McpServer): string {
  if (!config.enabled) return `${name}: disabled`;
  if (state === "connected")
    return `${name}: connected, ${plural(tools.length, "tool")}${prompts.length > 0 ? `, ${plural(prompts.length, "prompt")}` : ""}`;
  if (state === "failed") return `${name}: failed. ${fault?.replaceAll("\n", "\n  ")}`;
  return `${name}: ${state === "idle" ? "not started" : state}`;
}

function tools(server: McpServer): string {
  const rows = server.tools.map(({ name, description }) => `  ${server.name}.${name}  ${summarise(description, 80)}`);
  return [describe(server), ...rows].join("\n");
}

async function reconnect(server: McpServer): Promise<string> {
  await server.disconnect();
  await server.connect();
  return describe(server);
}

async function login(server: McpServer, context: Context): Promise<string> {
  const { url, headers, oauth } = server.config;
  if (!url) return `${server.name} is a program, which has no login. Give it its keys in env.`;
  const failure = (error: unknown): string => `The login to ${server.name} failed: ${messageOf(error)}.`;
  const { beginLogin } = await import("./login.js");
  try {
    const pending = await beginLogin({ url, headers, oauth }, context.host.settings, context.closing);
    pending.done.then(() => reconnect(server)).catch((error) => context.warn(failure(error)));
    return `Open this page within 10 minutes to log in to ${server.name}:\n${pending.url}`;
  } catch (error) {
    return failure(error);
  }
}

async function logout(server: McpServer, { host }: Context): Promise<string> {
  const { forgetLogin } = await import("./oauth.js");
  await server.disconnect();
  if (server.config.url) await forgetLogin(host.settings.home, server.config.url);
  return `No login is kept for ${server.name}.`;
}
