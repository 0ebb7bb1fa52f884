import { Console } from "node:console";
import {
  type CallToolResult,
  type Tool as ListedTool,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import type { Asker, Emit, Question, Tool, ToolResult } from "../../core/index.js";
import { formatBytes, HandloomError, MAX_WAIT, objectOf, race, VERSION } from "../../core/index.js";
import type { Runtime } from "../../runtime/runtime.js";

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

/** Puts a call's questions to the client's user, as a form with one field. Only a filled-in form approves. */
function elicitingAsker({ mcpReq }: ServerContext): Asker {
  return async (question, signal) => {
    const choices = question.options.length > 0 ? { enum: question.options } : {};
    const { action, content } = await mcpReq.elicitInput(
      {
        message: messageFor(question),
        requestedSchema: objectOf(["answer"], { answer: { type: "string", title: "Answer", ...choices } }),
      },
      // Over HTTP this sends the question on the call's own stream, which every client reads.
      { signal, timeout: MAX_WAIT, relatedRequestId: mcpReq.id },
    );
    return action === "accept" && typeof content?.answer === "string" ? content.answer : false;
  };
}

function messageFor({ question, permission }: Question): string {
  if (!permission) return question;
  const { preview = JSON.stringify(permission.arguments), scope } = permission;
  return [question, preview, scope && `"session" and "always" allow: ${scope}`].filter(Boolean).join("\n\n");
}

/** Serves one client, until it closes stdin or `stop` aborts. Either cancels the running calls. */
export async function serveStdio(tools: ToolServer, stop: AbortSignal): Promise<void> {
  // Stdout carries the protocol alone, whatever a library logs.
  globalThis.console = new Console(process.stderr);
  const server = tools.newServer();
  const closed = new Promise<void>((resolve) => {
    server.onclose = resolve;
  });
  let isTooLarge = false;
  server.onerror = ({ message }) => {
    isTooLarge ||= message.includes("exceeded maximum size");
  };
  await server.connect(new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: MAX_MESSAGE_BYTES }));
  await race(closed, { stop });
  await server.close();
  if (isTooLarge)
    throw new HandloomError(`The client sent a message of over ${formatBytes(MAX_MESSAGE_BYTES)}. Send less.`);
}
