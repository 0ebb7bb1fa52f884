import { once } from "node:events";
import { get } from "node:https";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { cli, launch } from "../../../test/support/cli.js";
import { needProgram } from "../../../test/support/programs.js";
import { scratch } from "../../../test/support/scratch.js";
import { serve, serveFrom, TOKEN } from "../../../test/support/serve.js";
import { respond, workflowFiles } from "../../../test/support/workflows.js";

const ASYNC = { prefer: "respond-async" };
const statusOf = async ({ send }, url, options) => (await send(url, options)).body.data;

test("an asynchronous request gets 202 and a status, once for each idempotency key", async () => {
  const routes = [{ path: "/run" }, { path: "/open", public: true }];
  const server = await serve(
    { out: { validations: { required: ["n"] }, ...respond({ twice: "{{ n * 2 }}" }) } },
    { api: { routes } },
  );
  const start = (path, json, headers) => server.send(path, { json, headers: { ...ASYNC, ...headers } });
  const { status, headers } = await start("/run", { n: 2 }, { "idempotency-key": "k" });
  expect(status).toBe(202);
  await expect.poll(() => statusOf(server, headers.location)).toMatchObject({ status: "done", output: { twice: 4 } });
  expect((await start("/run", { n: 2 }, { "idempotency-key": "k" })).headers.location).toBe(headers.location);
  expect((await start("/run", { n: 3 }, { "idempotency-key": "k" })).status).toBe(422);
  expect((await server.send(headers.location, { token: "" })).status).toBe(401);

  const { location } = (await start("/open", {})).headers;
  await expect
    .poll(() => statusOf(server, location, { token: "" }))
    .toMatchObject({ status: "failed", error: { code: "VALIDATION_ERROR" } });
  expect((await server.send(location.slice(0, -4))).status).toBe(404);
});

test("a run with an upload waits through a restart, and only the approver's token answers", async () => {
  const resources = {
    sign: { approval: { message: "Keep it?" } },
    out: respond("{{ request.file('file') }} {{ sign.note }}", ["sign"]),
  };
  const env = { HANDLOOM_APPROVAL_TOKEN: "dummy-token-of-the-boss" };
  const first = await serve(resources, { env });
  const body = new FormData();
  body.set("file", new File(["invoice"], "a.txt"));
  const url = (await fetch(`${first.url}/run`, { method: "POST", body, headers: { "x-api-key": TOKEN } })).headers.get(
    "location",
  );
  await expect.poll(() => statusOf(first, url)).toMatchObject({ status: "waiting", questions: [{ text: "Keep it?" }] });
  first.child.kill("SIGKILL");

  const second = await serveFrom(first.box, "w", { env });
  const approve = async (token) => (await second.send(`${url}/approve`, { json: { note: "ok" }, token })).status;
  expect([
    await approve(TOKEN),
    await approve(env.HANDLOOM_APPROVAL_TOKEN),
    await approve(env.HANDLOOM_APPROVAL_TOKEN),
  ]).toEqual([401, 200, 409]);
  await expect.poll(() => statusOf(second, url)).toMatchObject({ status: "done", output: "invoice ok" });
});

test("an answer that is sent twice does not answer the next question", async () => {
  const server = await serve({ out: { items: ["Ann", "Bo"], approval: { message: "Pay {{ item }}?" } } });
  const url = (await server.send("/run", { json: {} })).headers.location;
  const questionsAre = (text) =>
    expect.poll(() => statusOf(server, url)).toMatchObject({ status: "waiting", questions: [{ text }] });
  const approve = (json) => server.send(`${url}/approve`, { json });
  await questionsAre("Pay Ann?");
  expect(JSON.stringify((await approve({})).body)).not.toContain("Ann");
  await questionsAre("Pay Bo?");
  const [{ key }] = (await statusOf(server, url)).questions;
  expect(await approve({})).toMatchObject({ status: 409, body: { error: { message: expect.stringContaining(key) } } });
  expect((await approve({ question: key })).status).toBe(200);
  await expect.poll(() => statusOf(server, url)).toMatchObject({ status: "done" });
});

test("a plain request leaves a record, a line and a count, and the API describes itself", async () => {
  const out = {
    validations: { required: ["n"], rules: [{ field: "n", type: "integer", max: 9 }] },
    ...respond("{{ n }}"),
  };
  const server = await serve({ out }, { api: { routes: [{ path: "/items/:id", methods: ["POST"] }] } });
  const { headers, body } = await server.send("/items/7", { json: { n: 1 }, headers: { "x-request-id": "trace-1" } });
  expect([headers["x-request-id"], body.meta.requestID]).toEqual(["trace-1", "trace-1"]);
  await expect
    .poll(() => server.output.stdout)
    .toMatch(/status=done ms=\d+ route="POST \/items\/7" request_id=trace-1\n/);
  expect((await server.send("/metrics")).body).toContain('handloom_runs_total{workflow="w",status="done"} 1\n');
  expect((await server.send("/metrics", { token: "" })).status).toBe(401);
  const { requestBody } = (await server.send("/openapi.json")).body.paths["/items/{id}"].post;
  expect(requestBody.content["application/json"].schema).toEqual({
    type: "object",
    properties: { n: { type: "integer", maximum: 9 } },
    required: ["n"],
  });

  server.child.kill();
  await server.done;
  const shown = await cli(server.box, ["runs", "show", /run=(\S+)/.exec(server.output.stdout)[1]]);
  expect(shown.stdout).toMatch(/request_id +trace-1\n.*input +\{"n":1\}.*\nout +done/s);
});

test("clients that stall hold no slot and are sent away, and a long body arrives whole", async () => {
  const server = await serve({ out: respond("{{ len(text) }}") }, { api: { maxConcurrent: 2 } });
  const stalled = [1, 2, 3].map(() => connect(new URL(server.url).port, "127.0.0.1"));
  for (const socket of stalled) {
    onTestFinished(() => socket.destroy());
    socket.write(`POST /run HTTP/1.1\r\nHost: x\r\nX-Api-Key: ${TOKEN}\r\nContent-Length: 100\r\n\r\n{`);
  }
  expect((await server.send("/run", { json: { text: "x".repeat(3_000_000) } })).body.data).toBe(3_000_000);
  for (const answer of await Promise.all(stalled.map(text))) expect(answer).toMatch(/^HTTP\/1.1 408 /);
});

test("--dev serves each change on the same port, and the last good version while a file is broken", async () => {
  const server = await serve({ out: respond("one") }, { args: ["--dev"] });
  const answer = async () => (await server.send("/run", { headers: { connection: "close" } })).body.data;
  server.box.put({
    "w/resources/out.yaml": "actionId: out\nrequires: [more]\napiResponse: { response: '{{ more.data }}' }",
  });
  await expect.poll(() => server.output.stderr).toContain("still served");
  expect(await answer()).toBe("one");
  server.box.put({ "w/resources/more.yaml": "actionId: more\napiResponse: { response: two }" });
  await expect.poll(answer).toBe("two");
});

test("certFile and keyFile serve TLS", async (context) => {
  needProgram(context, "openssl");
  const settings = { certFile: "cert.pem", keyFile: "key.pem", apiServer: { routes: [{ path: "/", public: true }] } };
  const box = scratch(workflowFiles("w", { out: respond("hi") }, settings));
  box.sh(
    "cd w; openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -subj /CN=x -addext subjectAltName=IP:127.0.0.1",
  );
  const { output } = launch(box, ["run", "w", "--port", "0"]);
  await expect.poll(() => output.stdout).toContain("https://");
  const [response] = await once(get(/https:\S+/.exec(output.stdout)[0], { ca: box.read("w/cert.pem") }), "response");
  expect([JSON.parse(await text(response)).data, response.headers["set-cookie"][0]]).toEqual([
    "hi",
    expect.stringContaining("; Secure"),
  ]);
});
