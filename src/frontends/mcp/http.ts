import { randomUUID } from "node:crypto";
import {
  createMcpHandler,
  isLegacyRequest,
  WebStandardStreamableHTTPServerTransport as Transport,
} from "@modelcontextprotocol/server";
import { LRUCache } from "lru-cache";
import { messageOf, quoteLongIntegers, tryJson } from "../../core/index.js";
import { createApp, listen, Refusal } from "../../host/net/server.js";
import { limitBody, localOnly, requireToken } from "../../host/net/server-guards.js";
import { MAX_MESSAGE_BYTES, type ToolServer } from "./server.js";

/** Few clients end their sessions, so the one that was used longest ago makes room. */
const MAX_SESSIONS = 100;

export interface HttpEndpoint {
  url: string;
  /** Cancels the running calls. */
  close(): Promise<void>;
}

/** Streamable HTTP on loopback. Other users of the machine are kept out by the token, web pages by Host and Origin. */
export async function listenHttp(tools: ToolServer, port: number, token: string): Promise<HttpEndpoint> {
  const sessions = new LRUCache<string, Transport>({
    max: MAX_SESSIONS,
    disposeAfter: (transport) => transport.close(),
  });

  async function openSession(request: Request, parsedBody: unknown): Promise<Response> {
    const transport: Transport = new Transport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void sessions.set(id, transport),
    });
    transport.onclose = () => sessions.delete(transport.sessionId ?? "");
    await tools.newServer({ era: "legacy" }).connect(transport);
    return transport.handleRequest(request, { parsedBody });
  }

  const sessionless = createMcpHandler(tools.newServer, { legacy: "reject", logger: {} });

  async function route(request: Request): Promise<Response> {
    // A body that is no JSON is left for the SDK to refuse.
    const parsedBody = request.method === "POST" ? tryJson(quoteLongIntegers(await request.clone().text())) : undefined;
    if (!(await isLegacyRequest(request, parsedBody))) return sessionless.fetch(request, { parsedBody });
    const id = request.headers.get("mcp-session-id");
    if (!id) return openSession(request, parsedBody);
    return (
      sessions.get(id)?.handleRequest(request, { parsedBody }) ??
      refuse(404, "This session has ended. Start a new one.")
    );
  }

  const app = createApp((error) => refuse(error instanceof Refusal ? error.status : 500, messageOf(error)));
  app.use(localOnly(), requireToken(token, { advice: "Send the token as: Authorization: Bearer TOKEN" }));
  app.all("/mcp", limitBody(MAX_MESSAGE_BYTES), (c) => route(c.req.raw));
  app.notFound(() => refuse(404, "The endpoint is /mcp."));

  const { url, stop } = await listen(app, { port, ownsProcess: false });
  return {
    url: `${url}/mcp`,
    async close() {
      await Promise.all([sessionless, ...sessions.values()].map((each) => each.close()));
      await stop();
    },
  };
}

function refuse(status: number, message: string): Response {
  return Response.json({ jsonrpc: "2.0", id: null, error: { code: -32000, message } }, { status });
}
