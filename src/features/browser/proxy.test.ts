import { spawn } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { browserConfig, browserSpace, installPlaywright, site } from "../../../test/support/browser.js";
import { needProgram } from "../../../test/support/programs.js";
import { scratch } from "../../../test/support/scratch.js";
import { workspace } from "../../../test/support/toolbox.js";
import { openTunnel } from "../../host/net/guard-proxy.js";
import { containerScript } from "./programs.js";

/** A server that was not allowed, and a page that tries every way to it. */
async function forbidden() {
  const contacts = [];
  const server = createServer((_, response) => response.end()).on("connection", () => contacts.push("tcp"));
  const udp = createSocket("udp4").on("message", () => contacts.push("udp"));
  await Promise.all([once(server.listen(0, "127.0.0.1"), "listening"), once(udp.bind(0, "127.0.0.1"), "listening")]);
  onTestFinished(() => void [server.close(), udp.close()]);
  const host = `127.0.0.1:${server.address().port}`;
  const tryBoth = `Promise.allSettled([fetch("http://${host}"), new Promise((done) => (new WebSocket("ws://${host}").onclose = done))])`;
  const script = (source) => (_, response) =>
    response.writeHead(200, { "content-type": "text/javascript" }).end(source);
  const pages = {
    "/redirect": (_, response) => response.writeHead(302, { location: `http://${host}/` }).end(),
    "/worker.js": script(`${tryBoth}.then(() => postMessage(1))`),
    "/shared.js": script(`onconnect = ({ ports }) => ${tryBoth}.then(() => ports[0].postMessage(1))`),
    "/service.js": script(`oninstall = (event) => event.waitUntil(${tryBoth})`),
    "/": `<img src="http://${host}/i"><iframe src="http://${host}/f"></iframe><link rel=preconnect href="http://${host}">
      <script type=module>
        const peer = new RTCPeerConnection({ iceServers: [{ urls: "stun:127.0.0.1:${udp.address().port}" }] });
        peer.createDataChannel("x");
        await peer.setLocalDescription();
        navigator.sendBeacon("http://${host}");
        await navigator.serviceWorker.register("/service.js");
        await Promise.allSettled([${tryBoth}, fetch("/redirect"), fetch("https://${host}"), navigator.serviceWorker.ready,
          new Promise((done) => (new Worker("/worker.js").onmessage = done)),
          new Promise((done) => (new SharedWorker("/shared.js").port.onmessage = done))]);
        document.body.append("Tried all");
      </script>`,
  };
  const blocked = `Blocked: 127.0.0.1 is a loopback address, so it was not contacted. The user can allow it with --allow-host ${host.replace("127.0.0.1", "localhost")}, or under [network] allow in the settings.`;
  async function check({ call, text }, origin) {
    const first = await text("browser_navigate", { url: origin });
    const last = await call("browser_wait", { text: "Tried all", seconds: 30 });
    expect(last.ok, last.text).toBe(true);
    expect([...new Set(`${first}\n${last.text}`.match(/^\[.*/gm))]).toEqual([`[${blocked}]`]);
    for (const url of [`${origin}/redirect`, `http://${host}`])
      expect(await call("browser_navigate", { url })).toEqual({ ok: false, text: expect.stringContaining(blocked) });
    expect(contacts).toEqual([]);
  }
  return { pages, check };
}

test("no request of a page reaches a server that was not allowed, and the model is told", async (context) => {
  const { pages, check } = await forbidden();
  const space = await browserSpace(context, pages);
  await check(space, space.origin);
  for (const url of [
    `file://${space.path("a.txt")}`,
    "chrome://version",
    `view-source:${space.origin}`,
    "data:text/html,x",
  ])
    expect(await space.text("browser_navigate", { url })).toContain("the browser opens no other");
});

test("the container's command carries the limits and the guard (against a stand-in for docker)", async (context) => {
  needProgram(context, "chromium");
  const { pages, check } = await forbidden();
  const origin = await site(pages);
  const space = await workspace({
    config: browserConfig(origin, 'image = "some/chromium"'),
    before(space) {
      installPlaywright(space);
      const docker = `#!/bin/sh\necho "$@" >>"$HOME/arguments"\n[ "$1" = run ] || exit\nwhile [ "$1" != -c ]; do shift; done\nexec /bin/sh "$@" 3<&- 4>&-`;
      space.put({ "../bin/docker": docker });
      space.sh("chmod +x ../bin/docker");
      space.env.PATH = `${space.root}/bin:${space.env.PATH}`;
    },
  });
  await check(space, origin);
  const calls = () => space.read("../home/arguments");
  expect(calls()).toMatch(/^run --rm .* --memory=536870912 .*--cpus=1 .* some\/chromium -c /);
  const [playwrights, ours] = calls()
    .match(/(?<=--disable-features=)\S+/g)
    .map((list) => list.split(","));
  expect(ours).toEqual(expect.arrayContaining(playwrights));
  await space.call("browser_close");
  await expect.poll(calls).toContain(`\nrm --force ${/--name=(\S+)/.exec(calls())[1]}\n`);
});

test.each([
  ["docker", true, "--user=0:0"],
  ["podman", true, "--user=0:0"],
  ["docker", false, `--user=${process.getuid()}:${process.getgid()} --security-opt=seccomp=unconfined`],
  ["podman", false, "--userns=keep-id --cap-add=SYS_CHROOT"],
])("%s (as root: %s) is loosened only as Chromium's sandbox needs", async (engine, isRoot, loosened) => {
  const { runtime, root, cwd } = await workspace({
    before(space) {
      space.put({ [`../bin/${engine}`]: "#!/bin/sh" });
      space.sh(`chmod +x ../bin/${engine}`);
      space.env.PATH = `${space.root}/bin`;
    },
  });
  const released = new AbortController();
  onTestFinished(() => released.abort());
  const wanted = { scratch: cwd, data: root, arrivals: root, isRoot, released: released.signal };
  expect(readFileSync(containerScript(runtime.host, "image", wanted), "utf8").replaceAll("'", "")).toContain(
    `--cap-drop=ALL --security-opt=no-new-privileges ${loosened} --memory=`,
  );
});

test("a browser at a DevTools endpoint gets the same guard", async (context) => {
  const other = scratch();
  const flags = [
    ...["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"],
    ...["--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    ...["--webrtc-ip-handling-policy=disable_non_proxied_udp", "--remote-debugging-port=0"],
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup",
    ...["--autofill-server-url=https://nowhere.invalid/", `--user-data-dir=${other.cwd}`],
    ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
  ];
  const child = spawn(needProgram(context, "chromium"), flags, { env: other.env, detached: true });
  onTestFinished(() => void process.kill(-child.pid, "SIGKILL"));
  let log = "";
  child.stderr.on("data", (chunk) => {
    log += chunk;
  });
  await expect.poll(() => log).toMatch(/ws:\S+\n/);
  const { pages, check } = await forbidden();
  const space = await browserSpace(context, pages, `cdp_url = "${/ws:\S+/.exec(log)}"`);
  await check(space, space.origin);
  await space.call("browser_close");
  expect(child.exitCode).toBe(null);
});

test("an endpoint that is no URL on loopback is refused", async () => {
  const config = 'browser = { enabled = true, cdp_url = "no address" }';
  const { text } = await workspace({ config, before: installPlaywright });
  expect(await text("browser_snapshot")).toContain("cdp_url must be a URL on loopback");
});

test("a tunnel goes direct, or through a proxy with its login", async () => {
  const server = createServer((_, response) => response.end("direct")).on("connect", ({ url, headers }, socket) =>
    socket.write("HTTP/1.1 200 OK\r\n\r\n", () =>
      socket.once("data", () => socket.end(`${url} ${headers["proxy-authorization"]}`)),
    ),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const host = `127.0.0.1:${server.address().port}`;
  async function ask(proxy) {
    const socket = await openTunnel(new URL(`https://${host}`), { proxy, signal: new AbortController().signal });
    socket.write("GET / HTTP/1.0\r\n\r\n");
    return text(socket);
  }
  expect(await ask()).toMatch(/direct$/);
  expect(await ask(`http://me:a%40b@${host}`)).toBe(`${host} Basic ${btoa("me:a@b")}`);
});
