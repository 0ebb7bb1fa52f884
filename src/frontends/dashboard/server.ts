import { randomBytes } from "node:crypto";
import { type Emit, messageOf } from "../../core/index.js";
import { createApp, listen, Refusal } from "../../host/net/server.js";
import { localOnly, requireToken } from "../../host/net/server-guards.js";
import type { Runtime } from "../../runtime/runtime.js";
import { pageFiles } from "./files.js";
import { createFolders } from "./folders.js";
import { addRoutes, notFound, type RouteTable } from "./router.js";
import { browserRoutes } from "./routes/browser.js";
import { entryRoutes } from "./routes/entries.js";
import { jobRoutes } from "./routes/jobs.js";
import { runRoutes } from "./routes/runs.js";
import { sessionRoutes } from "./routes/sessions.js";
import { workflowRoutes } from "./routes/workflows.js";
import { createRuns } from "./runs.js";
import type { PlaceView } from "./views.js";

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "connect-src 'self'",
  "img-src data:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // The browser itself then refuses to turn any string into markup.
  "require-trusted-types-for 'script'",
];

const HEADERS = {
  "content-security-policy": POLICY.join("; "),
  "referrer-policy": "no-referrer",
  "cache-control": "no-store",
};
const NO_TOKEN = "The token is missing or old. Open the link that `handloom dashboard` printed.";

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
  const runs = createRuns(runtime, emit);
  const stored = runRoutes(runtime, emit);
  const folders = createFolders(runtime);
  const place: PlaceView = { folder: host.settings.cwd, agent: host.settings.agentName, mode: host.mode() };
  const routes: RouteTable = {
    "/api/place": { GET: () => place },
    ...sessionRoutes(runtime, folders),
    ...(await workflowRoutes(runtime, runs)),
    ...stored.routes,
    ...jobRoutes(host),
    ...entryRoutes(host),
    ...browserRoutes(host),
  };

  const app = createApp((error) => {
    const status = error instanceof Refusal ? error.status : 500;
    return Response.json({ error: host.secrets.redact(messageOf(error)) }, { status });
  });
  app.use((c, next) => {
    for (const [name, value] of Object.entries(HEADERS)) c.env.outgoing.setHeader(name, value);
    host.secrets.refresh();
    return next();
  });
  // The token keeps out other users and sandboxed commands. In a cookie, it would go to every port of this host.
  app.use(localOnly({ ownPageOnly: true }), requireToken(token, { inLink: true, advice: NO_TOKEN }));
  for (const [path, { type, body }] of pageFiles(token))
    app.get(path, (c) => c.body(body, 200, { "content-type": `${type}; charset=utf-8` }));
  addRoutes(app, routes);
  app.all("*", () => notFound("There is nothing at this path."));

  const { url, stop } = await listen(app, { port });
  return {
    link: `${url}/?token=${token}`,
    close: async () => void (await Promise.all([stop(), runs.close(), stored.close(), folders.close()])),
  };
}
