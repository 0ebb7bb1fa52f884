import { Console } from "node:console";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { race } from "../../core/async.js";
import { HandloomError } from "../../core/errors.js";
import { formatBytes } from "../../core/text.js";
import { MAX_MESSAGE_BYTES, type ToolServer } from "./server.js";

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
