import { Console } from "node:console";
import { Readable } from "node:stream";
import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  isInputRequiredResult,
  type Tool as ListedTool,
  type McpRequestContext,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio as serveEitherRevision } from "@modelcontextprotocol/server/stdio";
import type { Asker, Emit, Tool, ToolResult } from "../../core/index.js";
import { formatBytes, HandloomError, quotingLongIntegers, race, VERSION } from "../../core/index.js";
import type { Runtime } from "../../runtime/runtime.js";
import { createPausedCalls, elicitingAsker } from "./questions.js";
import { outputFormOf, toResult } from "./results.js";

export const MAX_MESSAGE_BYTES = 10 * 1024 * 1024;

/** The runtime's tools, for any number of clients. */
export interface ToolServer {
  /** The server for one client, or from the revision 2026-07-28 over HTTP for one request. */
  newServer(context: Pick<McpRequestContext, "era">): Server;
  /** Waits for the running calls, so that undo has recorded them before the runtime closes. */
  settled(): Promise<unknown>;
}

export function createToolServer(runtime: Runtime, onEvent: Emit): ToolServer {
  // Taken before any other MCP server has started: their tools are not lent on.
  const tools = runtime.registry.list().filter(({ annotations }) => !annotations?.loopOnly);
  const running = new Set<Promise<ToolResult>>();

  const paused = createPausedCalls();

  function newServer({ era }: Pick<McpRequestContext, "era">): Server {
    const server = new Server({ name: "handloom", version: VERSION }, { capabilities: { tools: {} } });
    server.setRequestHandler("tools/list", () => ({ tools: tools.map(describe) }));
    server.setRequestHandler("tools/call", async ({ params: { name, arguments: args = {} } }, context) => {
      const meant = runtime.registry.find(name)?.tool.name;
      const tool = tools.find((each) => each.name === meant);
      if (!tool) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool named ${name}.`);
      const declared = (context.mcpReq.envelope as Record<string, ClientCapabilities> | undefined)?.[
        CLIENT_CAPABILITIES_META_KEY
      ];
      const { elicitation } = declared ?? server.getClientCapabilities() ?? {};
      // With neither mode named, it takes forms.
      const takesForms = elicitation && (elicitation.form || !elicitation.url);

      function start(signal: AbortSignal, current: () => ServerContext, ask: Asker): Promise<ToolResult> {
        const call = runtime.call(name, args, {
          signal,
          emit: reportingProgress(current, onEvent),
          ask: takesForms ? ask : undefined,
        });
        running.add(call);
        return call.finally(() => running.delete(call));
      }
      if (era === "legacy")
        return toResult(tool, await start(context.mcpReq.signal, () => context, elicitingAsker(context)));
      const outcome = await paused.serve(JSON.stringify([name, args]), context, start);
      return isInputRequiredResult(outcome) ? outcome : toResult(tool, outcome);
    });
    return server;
  }

  function settled(): Promise<unknown> {
    paused.cancelAll();
    return Promise.allSettled(running);
  }

  return { newServer, settled };
}

function describe(tool: Tool): ListedTool {
  const { name, description, parameters, clearance, annotations = {} } = tool;
  const onlyReads = clearance === "none" || clearance === "read";
  return {
    name,
    description,
    inputSchema: parameters as ListedTool["inputSchema"],
    outputSchema: outputFormOf(tool)?.schema as ListedTool["outputSchema"],
    annotations: {
      readOnlyHint: onlyReads,
      destructiveHint: !onlyReads,
      idempotentHint: annotations.idempotent ?? onlyReads,
      // A command can reach the network.
      openWorldHint: annotations.openWorld ?? clearance === "exec",
    },
  };
}

function reportingProgress(current: () => ServerContext, onEvent: Emit): Emit {
  let progress = 0;
  return (event) => {
    onEvent(event);
    const { mcpReq } = current();
    const progressToken = mcpReq._meta?.progressToken;
    if (progressToken === undefined || (event.type !== "tool_progress" && event.type !== "notice")) return;
    const params = { progressToken, progress: ++progress, message: event.text };
    // A client that has left is noticed by the transport.
    mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
  };
}

/** Serves one client, until it closes stdin or `stop` aborts. Either cancels the running calls. */
export async function serveStdio(tools: ToolServer, stop: AbortSignal): Promise<void> {
  // Stdout carries the protocol alone, whatever a library logs.
  globalThis.console = new Console(process.stderr);
  const input = Readable.from(quotingLongIntegers(process.stdin, MAX_MESSAGE_BYTES));
  const transport = new StdioServerTransport(input, process.stdout, { maxBufferSize: MAX_MESSAGE_BYTES });
  let isTooLarge = false;
  function onerror({ message }: Error): void {
    isTooLarge ||= message.includes("exceeded maximum size");
  }
  const connection = serveEitherRevision(tools.newServer, { transport, onerror });
  const closed = new Promise<void>((resolve) => {
    const { onclose } = transport;
    transport.onclose = () => resolve(onclose?.());
  });
  await race(closed, { stop });
  await connection.close();
  if (isTooLarge)
    throw new HandloomError(`The client sent a message of over ${formatBytes(MAX_MESSAGE_BYTES)}. Send less.`);
}
