import {
  type Arguments,
  type Call,
  createQueue,
  messageOf,
  race,
  ToolError,
  type ToolOutput,
} from "../../core/index.js";
import type { Host } from "../../host/host.js";
import type { McpConnection } from "./connection.js";
import { targetOf } from "./link.js";
import type { McpPrompt, McpTool } from "./listing.js";
import type { McpServerSettings } from "./settings.js";

/** Nobody waits this long, but a server that first has to install itself may still join. */
const PATIENCE_MS = 120_000;

/** A configured server, across the connections that it goes through. */
export interface McpServer {
  name: string;
  config: McpServerSettings;
  state: "idle" | "connecting" | "connected" | "failed";
  /** Why it failed. */
  fault?: string;
  /** The last list that it gave. It outlasts a connection, so that a call can start the next. */
  tools: McpTool[];
  prompts: McpPrompt[];
  instructions?: string;
  /** Connects, unless that is done or under way, and waits at most the server's `timeout`. It never rejects. */
  connect(signal?: AbortSignal): Promise<void>;
  call(tool: McpTool, args: Arguments, call: Call): Promise<ToolOutput>;
  prompt(name: string, args: Record<string, string>): Promise<string>;
  disconnect(): Promise<void>;
}

export interface Owner {
  /** Once this has aborted, nothing connects again. */
  closing: AbortSignal;
  warn(text: string): void;
  toolsChanged(): void;
}

interface Attempt {
  stop: AbortController;
  settled?: Promise<void>;
  connection?: McpConnection;
}

export function createMcpServer(name: string, config: McpServerSettings, host: Host, owner: Owner): McpServer {
  const warn = (text: string): void => owner.warn(`MCP server ${name}: ${text}`);
  let current: Attempt | undefined;
  const inTurn = createQueue();

  async function open(attempt: Attempt): Promise<void> {
    const { connectMcpServer } = await import("./connection.js");
    attempt.connection = await connectMcpServer(await targetOf(config, host), {
      settings: host.settings,
      signal: attempt.stop.signal,
      timeoutMs: Math.max(config.timeout, PATIENCE_MS),
      name,
      onListChanged: () => refresh(attempt).catch((error) => attempt.stop.signal.aborted || warn(messageOf(error))),
      onLost: (error) => fail(attempt, error),
    });
    await refresh(attempt);
    if (!attempt.stop.signal.aborted) server.state = "connected";
  }

  /** One listing at a time, so that an older list never replaces a newer one. */
  function refresh({ connection, stop }: Attempt): Promise<void> {
    async function list(): Promise<void> {
      if (!connection || stop.signal.aborted) return;
      const all = await connection.listTools(warn);
      const missing = config.tools.filter((wanted) => !all.some((tool) => tool.name === wanted));
      if (missing.length > 0) warn(`It has no tool named ${missing.join(" or ")}.`);
      server.tools = all.filter((tool) => config.tools.length === 0 || config.tools.includes(tool.name));
      server.instructions = connection.instructions;
      owner.toolsChanged();
      server.prompts = await connection.listPrompts(warn).catch((error) => {
        if (!stop.signal.aborted) warn(`Its prompts could not be listed: ${messageOf(error)}`);
        return [];
      });
    }
    return inTurn(list);
  }

  function fail({ stop }: Attempt, error: unknown): void {
    if (stop.signal.aborted) return;
    stop.abort();
    server.state = "failed";
    server.fault = messageOf(error);
    warn(server.fault);
  }

  async function end(attempt: Attempt | undefined): Promise<void> {
    attempt?.stop.abort();
    await attempt?.settled;
    await attempt?.connection?.close();
  }

  function begin(): void {
    const attempt: Attempt = { stop: new AbortController() };
    attempt.settled = end(current)
      .then(() => open(attempt))
      .catch((error) => {
        fail(attempt, error);
        return attempt.connection?.close();
      });
    current = attempt;
    server.state = "connecting";
    server.fault = undefined;
  }

  async function connected(signal?: AbortSignal): Promise<McpConnection> {
    if (server.state !== "connected") await server.connect(signal);
    if (server.state === "connected" && current?.connection) return current.connection;
    throw new ToolError(`The MCP server ${name} is not connected. ${server.fault ?? "Try again in a while."}`);
  }

  const server: McpServer = {
    name,
    config,
    state: "idle",
    tools: [],
    prompts: [],
    async connect(signal) {
      if (owner.closing.aborted) return;
      if (server.state === "idle" || server.state === "failed") begin();
      if (current?.settled) await race(current.settled, { late: config.timeout, cancelled: signal });
    },
    async call(tool, args, call) {
      return (await connected(call.signal)).call(tool, args, call).catch((error) => {
        if (server.state !== "failed") throw error;
        throw new ToolError(`The MCP server ${name} went away; the next call reconnects. ${messageOf(error)}`);
      });
    },
    prompt: async (which, args) => (await connected()).prompt(which, args),
    disconnect() {
      server.state = "idle";
      return end(current);
    },
  };
  return server;
}
