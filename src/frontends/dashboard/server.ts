import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { type Emit, messageOf } from "../../core/index.js";
import { createApp, listen, Refusal } from "../../host/net/server.js";
import { localOnly, requireToken } from "../../host/net/server-guards.js";
import type { Runtime } from "../../runtime/runtime.js";
import { addRoutes, notFound, type RouteTable } from "./router.js";
import { browserRoutes } from "./routes/browser.js";
import { entryRoutes } from "./routes/entries.js";
import { jobRoutes, sessionRoutes } from "./routes/sessions.js";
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
  const place: PlaceView = { folder: host.settings.cwd, agent: host.settings.agentName, mode: host.mode() };
  const routes: RouteTable = {
    "/api/place": { GET: () => place },
    ...sessionRoutes(runtime),
    ...workflowRoutes(runtime, runs),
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
    close: async () => void (await Promise.all([stop(), runs.close()])),
  };
}

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 20" stroke="#6366d9" stroke-width="3" stroke-linecap="round"><path d="M7 2v16M13 2v16M2 7h16M2 13h16"/></svg>`;

/** The page and what it loads, by path. They are read once, so that an upgrade cannot change them under the server. */
function pageFiles(token: string): Map<string, { type: string; body: string }> {
  const built = (name: string): string => readFileSync(new URL(`./dashboard/${name}`, import.meta.url), "utf8");
  const html = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Handloom</title>
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(ICON)}">
<link rel="stylesheet" href="/page.css?token=${token}">
<script type="module" src="/page.js?token=${token}"></script>
<body><noscript>The dashboard needs JavaScript.</noscript></body>
</html>`;
  return new Map([
    ["/", { type: "text/html", body: html }],
    ["/page.css", { type: "text/css", body: built("page.css") }],
    ["/page.js", { type: "text/javascript", body: built("page.js") }],
  ]);
}
