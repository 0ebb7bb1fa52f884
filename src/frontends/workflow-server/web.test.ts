import { once } from "node:events";
import { createServer, request } from "node:http";
import { expect, test } from "vitest";
import { scratch } from "../../../test/support/scratch.js";
import { serve, serveFrom, until } from "../../../test/support/serve.js";
import { manifest, respond } from "../../../test/support/workflows.js";

const APP = `require("node:http")
  .createServer((request, response) => request.pipe(response.setHeader("x-url", request.url)))
  .on("upgrade", (request, socket) =>
    socket.write("HTTP/1.1 101 OK\\r\\nConnection: Upgrade\\r\\nUpgrade: websocket\\r\\nX-Url: " + request.url + "\\r\\n\\r\\n"))
  .listen(process.argv[2], "127.0.0.1", () => console.log("up"));`;

const webOnly = (routes) => manifest("Workflow", { name: "site" }, { settings: { webServer: { routes } } });

async function freePort() {
  const probe = createServer();
  await once(probe.listen(0, "127.0.0.1"), "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

test("static files share the API's port and need no token", async () => {
  const webServer = { routes: [{ path: "/", serverType: "static", publicPath: "./public" }] };
  const files = { "w/public/index.html": "home", "w/public/a b/index.html": "inner", "w/public/é#?%.css": "p {}" };
  const { send } = await serve({ out: respond("api") }, { settings: { webServer }, files });
  const get = (path, headers) => send(path, { token: "", headers });
  expect(await get("/")).toMatchObject({ body: "home", headers: { "content-type": "text/html; charset=utf-8" } });
  expect(await get("/a%20b?x=1")).toMatchObject({ status: 301, headers: { location: "./a%20b/?x=1" } });
  expect((await get("/a%20b/")).body).toBe("inner");
  expect(await get(`/${encodeURIComponent("é#?%.css")}`, { range: "bytes=0-0" })).toMatchObject({
    status: 206,
    body: "p",
  });
  expect((await send("/", { method: "DELETE" })).status).toBe(405);
  expect((await send("/run")).body.data).toBe("api");
});

test("a static route gives nothing from outside its folder, hidden or closed", async () => {
  const box = scratch({
    "w/workflow.yaml": webOnly([{ path: "/site", serverType: "static", publicPath: "public" }]),
    "w/public/open.txt": "open",
    "w/public/.env": "hidden",
    "w/public/private.txt": "closed",
    "w/public-not/outside.txt": "outside",
  });
  box.sh(`cd w/public && mkfifo pipe && mkdir in && ln -s ../../workflow.yaml in/index.html
    ln -s open.txt fine && ln -s .env env && ln -s private.txt alias && ln -s ../public-not out && ln -s loop loop`);
  const { send } = await serveFrom(box, "w", { args: ["--deny", "read_file:private.txt"] });
  expect((await send("/site/fine")).body).toBe("open");
  const outside = ["../workflow.yaml", "%2e%2e%2fpublic-not/outside.txt", "out/outside.txt", "out", "in/"];
  for (const name of [...outside, ".env", "env", "private.txt", "alias", "pipe", "loop", "", "x".repeat(300)])
    expect([name, (await send(`/site/${name}`)).status]).toEqual([name, 404]);
  expect((await send("/siteopen.txt")).status).toBe(404);
  expect((await send("/site/open.txt%00")).status).toBe(400);
});

test("an app is started, reached by requests and WebSockets, and ended with the server", async () => {
  const appPort = await freePort();
  const route = { path: "/app", serverType: "app", publicPath: "app", appPort, command: `node app.cjs ${appPort}` };
  const box = scratch({ "w/workflow.yaml": webOnly([route]), "w/app/app.cjs": APP });
  const { url, send, output, child, done } = await serveFrom(box, "w");
  await until(() => expect(output.stderr).toContain("app /app: up"));
  expect(await send("/app/a%2Fb?c=1", { body: "ping" })).toMatchObject({
    body: "ping",
    headers: { "x-url": "/a%2Fb?c=1" },
  });
  const upgrade = request(`${url}/app/live`, { headers: { connection: "Upgrade", upgrade: "websocket" } }).end();
  const [{ headers }, socket] = await once(upgrade, "upgrade");
  socket.on("error", () => {});
  expect(headers["x-url"]).toBe("/live");

  child.kill("SIGTERM");
  expect((await done).code).toBe(0);
  const successor = createServer();
  await once(successor.listen(appPort, "127.0.0.1"), "listening");
  successor.close();
});

test("an app that a rule denies does not start, and its route says 502", async () => {
  const route = { path: "/", serverType: "app", appPort: await freePort(), command: "touch started" };
  const box = scratch({ "w/workflow.yaml": webOnly([route]) });
  const { send, output } = await serveFrom(box, "w", { args: ["--deny", "*:touch *"] });
  await until(() => expect(output.stderr).toContain("did not start: permission denied"));
  expect([(await send("/")).status, box.has("w/started")]).toEqual([502, false]);
});

test("web routes may have a port of their own", async () => {
  const webServer = { portNum: 0, routes: [{ path: "/", publicPath: "public" }] };
  const files = { "w/public/index.html": "home" };
  const { send, output } = await serve({ out: respond("api") }, { settings: { webServer }, files });
  await until(() => expect(output.stdout.match(/http:\S+/g)).toHaveLength(2));
  const web = await fetch(output.stdout.match(/http:\S+/g)[1]);
  expect([await web.text(), (await send("/")).status]).toEqual(["home", 404]);
});
