import {
  type CallToolResult,
  type Tool as ListedTool,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { VERSION } from "../../core/build.js";
import type { Emit } from "../../core/event.js";
import type { Tool, ToolResult } from "../../core/tool.js";
import type { Runtime } from "../../runtime/runtime.js";
import { elicitingAsker } from "./elicit.js";

export const MAX_MESSAGE_BYTES = 10 * 1024 * 1024;

/** The runtime's tools, for any number of clients. */
export interface ToolServer {
  /** The server for one client. */
  newServer(): Server;
  /** Waits for the running calls, so that undo has recorded them before the runtime closes. */
  settled(): Promise<unknown>;
}

export function createToolServer(runtime: Runtime, onEvent: Emit): ToolServer {
  // Taken before any other MCP server has started: their tools are not lent on.
  const tools = runtime.registry.list().filter(({ annotations }) => !annotations?.loopOnly);
  const running = new Set<Promise<ToolResult>>();

  function newServer(): Server {
    const server = new Server({ name: "handloom", version: VERSION }, { capabilities: { tools: {} } });
    server.setRequestHandler("tools/list", () => ({ tools: tools.map(describe) }));
    server.setRequestHandler("tools/call", async ({ params }, context) => {
      const meant = runtime.registry.find(params.name)?.tool.name;
      if (!tools.some(({ name }) => name === meant)) {
        throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool named ${params.name}.`);
      }
      const call = runtime.call(params.name, params.arguments ?? {}, {
        signal: context.mcpReq.signal,
        emit: reportingProgress(context, onEvent),
        ask: server.getClientCapabilities()?.elicitation?.form ? elicitingAsker(context) : undefined,
      });
      running.add(call);
      return toResult(await call.finally(() => running.delete(call)));
    });
    return server;
  }

  return { newServer, settled: () => Promise.allSettled(running) };
}

function describe({ name, description, parameters, clearance, annotations = {} }: Tool): ListedTool {
  const onlyReads = clearance === "none" || clearance === "read";
  return {
    name,
    description,
    inputSchema: parameters as ListedTool["inputSchema"],
    annotations: {
      readOnlyHint: onlyReads,
      destructiveHint: !onlyReads,
      idempotentHint: annotations.idempotent ?? onlyReads,
      // A command can reach the network.
      openWorldHint: annotations.openWorld ?? clearance === "exec",
    },
  };
}

function reportingProgress({ mcpReq }: ServerContext, onEvent: Emit): Emit {
  const progressToken = mcpReq._meta?.progressToken;
  let progress = 0;
  return (event) => {
    onEvent(event);
    if (progressToken === undefined || (event.type !== "tool_progress" && event.type !== "notice")) return;
    const params = { progressToken, progress: ++progress, message: event.text };
    // A client that has left is noticed by the transport.
    mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
  };
}

function toResult({ ok, text, images = [] }: ToolResult): CallToolResult {
  const pictures = images.map(({ mediaType, data }) => ({ type: "image" as const, mimeType: mediaType, data }));
  return { content: [{ type: "text", text }, ...pictures], isError: !ok };
}
