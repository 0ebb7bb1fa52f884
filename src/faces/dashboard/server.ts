import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Runtime } from "../../assemble/types.js";
import { HandloomError, messageOf } from "../../core/errors.js";
import type { Emit } from "../../core/event.js";
import { beginExchange, type Exchange, Refusal, sendJson } from "../http/exchange.js";
import { pageFiles } from "./files.js";
import { createGuard } from "./guard.js";
import { type Routes, route } from "./router.js";
import { browserRoutes } from "./routes/browser.js";
import { entryRoutes } from "./routes/entries.js";
import { jobRoutes } from "./routes/jobs.js";
import { sessionRoutes } from "./routes/sessions.js";
import { workflowRoutes } from "./routes/workflows.js";
import { createRuns } from "./runs.js";
import type { PlaceView } from "./views.js";

export interface Dashboard {
  /** With the token. */
  link: string;
  /** Cancels the runs that the page started, and waits for their end. */
  close(): Promise<void>;
}

/** `emit` gets the events of the runs that the page starts. */
export async function serveDashboard(runtime: Runtime, port: number, emit: Emit): Promise<Dashboard> {
  const { host } = runtime;
  const token = randomBytes(24).toString("base64url");
  const guard = createGuard(token);
  const files = pageFiles(token);
  const runs = createRuns(runtime, emit);
  const place: PlaceView = { folder: host.settings.cwd, agent: host.settings.agentName, mode: host.mode() };
  const routes: Routes = {
    "/api/place": { GET: () => place },
    ...sessionRoutes(runtime),
    ...workflowRoutes(runtime, runs),
    ...jobRoutes(host),
    ...entryRoutes(host),
    ...browserRoutes(host),
  };

  async function answer(exchange: Exchange): Promise<void> {
    guard(exchange);
    const file = exchange.method === "GET" && files.get(exchange.rawPath);
    if (file) return void exchange.response.setHeader("content-type", `${file.type}; charset=utf-8`).end(file.body);
    host.secrets.refresh();
    await route(routes, exchange);
  }

  const server = createServer((request, response) => {
    const exchange = beginExchange(request, response);
    answer(exchange).catch((error) => {
      const status = error instanceof Refusal ? error.status : 500;
      sendJson(exchange, status, { error: host.secrets.redact(messageOf(error)) });
    });
  });
  await once(server.listen(port, "127.0.0.1"), "listening").catch((error) => {
    throw new HandloomError(`Cannot listen on port ${port} (${messageOf(error)}). Choose another with --port.`);
  });

  return {
    link: `http://127.0.0.1:${(server.address() as AddressInfo).port}/?token=${token}`,
    async close() {
      server.close().closeAllConnections();
      await runs.close();
    },
  };
}
