import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { UsageError } from "../../../core/index.js";
import { variable } from "../../../settings/settings.js";
import { createToolServer, serveStdio, type ToolServer } from "../../mcp/server.js";
import { type Flags, toOptions } from "../flags.js";
import { stopSignal, withRuntime } from "../lifetime.js";
import { complain, showNotice } from "../output.js";

const DEFAULT_PORT = "8765";

export function run(path: string | undefined, flags: Flags & { http?: boolean; port?: string }): Promise<number> {
  const { http, port = DEFAULT_PORT } = flags;
  if (flags.port !== undefined && !http) throw new UsageError("--port needs --http.");
  if (!/^\d+$/.test(port) || Number(port) > 65_535) throw new UsageError("--port must be a number up to 65535.");

  // A command that inherited the token could approve its own questions.
  const token = variable(process.env, "MCP_TOKEN")?.trim();
  const env = { ...process.env, HANDLOOM_MCP_TOKEN: undefined, KDEPS_MCP_TOKEN: undefined };

  return withRuntime({ ...toOptions(flags, path), env }, async (runtime) => {
    const tools = createToolServer(runtime, showNotice);
    const stop = stopSignal();
    await (http ? serveHttp(tools, Number(port), token, stop) : serveStdio(tools, stop));
    await tools.settled();
    return 0;
  });
}

async function serveHttp(tools: ToolServer, port: number, given: string | undefined, stop: AbortSignal): Promise<void> {
  const token = given || randomBytes(24).toString("base64url");
  const { listenHttp } = await import("../../mcp/http.js");
  const endpoint = await listenHttp(tools, port, token);
  complain(`serving MCP at ${endpoint.url}`);
  complain(`clients must send: Authorization: Bearer ${given ? "$HANDLOOM_MCP_TOKEN" : token}`);
  if (!stop.aborted) await once(stop, "abort");
  await endpoint.close();
}
