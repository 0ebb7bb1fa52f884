import { Console } from "node:console";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { race } from "../../host/shell/waiting.js";
import type { Lender } from "./server.js";

/** Serves one client, until it closes stdin or `stop` aborts. Either cancels the running calls. */
export async function serveStdio(lender: Lender, stop: AbortSignal): Promise<void> {
  // Stdout carries the protocol alone, whatever a library logs.
  globalThis.console = new Console(process.stderr);
  const server = lender.newServer();
  const closed = new Promise<void>((resolve) => {
    server.onclose = resolve;
  });
  await server.connect(new StdioServerTransport());
  await race(closed, { stop });
  await server.close();
}
