import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { pipeline } from "node:stream";
import { createServer as createTlsServer } from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { cli } from "./support/cli.js";
import { scratch } from "./support/scratch.js";
import { calling, scriptedModel } from "./support/scripted-model.js";

const join = (a, b) => pipeline(a, b, a, () => {});

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

// Through the built command, since the proxy packages load differently from the bundle.
test.each(["http", "https"])("reaches a model over %s through a proxy with a password", async (scheme) => {
  const space = scratch();
  const model = await scriptedModel([calling("calculator", { expression: "6 * 7" }), "Answered."]);
  const { port } = new URL(model.options.baseUrl);
  const making = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=model.invalid";
  execFileSync("openssl", making.split(" "), { cwd: space.cwd, stdio: "pipe" });
  const identity = { key: space.read("key.pem"), cert: space.read("cert.pem") };
  const tlsPort = await listening(createTlsServer(identity, (socket) => join(socket, connect(port, "127.0.0.1"))));

  const logins = new Set();
  const proxy = createServer((incoming, response) => {
    const { method, url: path, headers } = incoming;
    logins.add(headers["proxy-authorization"]);
    incoming.pipe(
      request({ host: "127.0.0.1", port, method, path, headers }, (answer) => {
        answer.pipe(response.writeHead(answer.statusCode, answer.headers));
      }),
    );
  }).on("connect", ({ headers }, socket) => {
    logins.add(headers["proxy-authorization"]);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    join(socket, connect(tlsPort, "127.0.0.1"));
  });

  const env = {
    [`${scheme}_proxy`]: `http://me:p%40ss@127.0.0.1:${await listening(proxy)}`,
    NODE_EXTRA_CA_CERTS: space.path("cert.pem"),
  };
  const flags = ["--backend", "openai", "--base-url", `${scheme}://model.invalid/v1`, "--model", "scripted"];
  expect(await cli(space, [...flags, "-p", "Count"], { env })).toMatchObject({ code: 0, stdout: "Answered.\n" });
  expect([model.results(), [...logins]]).toEqual([["42"], [`Basic ${btoa("me:p@ss")}`]]);
});
