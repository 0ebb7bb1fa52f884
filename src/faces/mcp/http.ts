import { createHash, randomUUID, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import {
  hostHeaderValidationResponse,
  localhostAllowedHostnames,
  localhostAllowedOrigins,
  originValidationResponse,
  WebStandardStreamableHTTPServerTransport as Transport,
} from "@modelcontextprotocol/server";
import { HandloomError, messageOf } from "../../core/errors.js";
import type { Lender } from "./server.js";

/** Few clients end their sessions, so the one that was used longest ago makes room. */
const MAX_SESSIONS = 100;

export interface HttpEndpoint {
  url: string;
  /** Cancels the running calls. */
  close(): Promise<void>;
}

/** Streamable HTTP on loopback. Other users of the machine are kept out by the token, web pages by Host and Origin. */
export async function listenHttp(lender: Lender, port: number, token: string): Promise<HttpEndpoint> {
  const sessions = new Map<string, Transport>();

  async function openSession(request: Request): Promise<Response> {
    const transport: Transport = new Transport({
      sessionIdGenerator: randomUUID,
      async onsessioninitialized(id) {
        sessions.set(id, transport);
        const [oldest] = sessions.values();
        if (sessions.size > MAX_SESSIONS) await oldest?.close();
      },
    });
    transport.onclose = () => sessions.delete(transport.sessionId ?? "");
    await lender.newServer().connect(transport);
    return transport.handleRequest(request);
  }

  function route(request: Request): Response | Promise<Response> {
    if (new URL(request.url).pathname !== "/mcp") return refuse(404, "The endpoint is /mcp.");
    const id = request.headers.get("mcp-session-id");
    if (!id) return openSession(request);
    const transport = sessions.get(id);
    if (!transport) return refuse(404, "This session has ended. Start a new one.");
    sessions.delete(id);
    sessions.set(id, transport);
    return transport.handleRequest(request);
  }

  const handle = (request: Request): Response | Promise<Response> => guard(request, token) ?? route(request);
  const server = createServer(getRequestListener(handle, { overrideGlobalObjects: false }));
  await once(server.listen(port, "127.0.0.1"), "listening").catch((error) => {
    throw new HandloomError(`Cannot listen on port ${port} (${messageOf(error)}). Choose another with --port.`);
  });

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`,
    async close() {
      await Promise.all([...sessions.values()].map((transport) => transport.close()));
      server.close().closeAllConnections();
    },
  };
}

function guard(request: Request, token: string): Response | undefined {
  const given = /^Bearer +(.+)$/i.exec(request.headers.get("authorization") ?? "")?.[1] ?? "";
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  const foreign =
    hostHeaderValidationResponse(request, localhostAllowedHostnames()) ??
    originValidationResponse(request, localhostAllowedOrigins());
  if (foreign || timingSafeEqual(digest(given), digest(token))) return foreign;
  return refuse(401, "Send the token as: Authorization: Bearer TOKEN", { "www-authenticate": "Bearer" });
}

function refuse(status: number, message: string, headers?: Record<string, string>): Response {
  return Response.json({ jsonrpc: "2.0", id: null, error: { code: -32000, message } }, { status, headers });
}
