import { once } from "node:events";
import { request } from "node:http";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { BIN, cli, launch } from "../../../test/support/cli.js";
import { commandLine, ODD_SERVER, oddServer } from "../../../test/support/mcp.js";
import { scratch } from "../../../test/support/scratch.js";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const INITIALIZE = {
  jsonrpc: "2.0",
  id: 1,
  method: "initialize",
  params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } },
};
const GREETER = `apiVersion: kdeps.io/v1
kind: Workflow
metadata: { name: greet, version: "1", targetActionId: reply }
resources:
  - { actionId: reply, name: reply, apiResponse: { success: true, response: { greeting: hello, said: "{{ get('input') }}" } } }
`;

const eventually = (check) => vi.waitFor(check, { timeout: 10_000 });

async function listening(space, flags = [], env = {}) {
  const started = launch(space, ["mcp", "--http", "--port", "0", ...flags], { env });
  await eventually(() => expect(started.output.stderr).toMatch(/Bearer .+\n/));
  const [, url, token] = /at (\S+)\n.*Bearer (\S+)/.exec(started.output.stderr);
  return { ...started, url, token };
}

const overHttp = (url, token) =>
  new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { authorization: `Bearer ${token}` } } });

const TRANSPORTS = {
  stdio: ({ cwd, env }, flags) =>
    new StdioClientTransport({ ...commandLine([process.execPath, BIN, "mcp", ...flags]), cwd, env, stderr: "ignore" }),
  async http(space, flags) {
    const { url, token } = await listening(space, flags);
    return overHttp(url, token);
  },
};

async function connect(transport, options = {}) {
  const client = new Client({ name: "test", version: "1" }, options);
  await client.connect(await transport);
  onTestFinished(() => client.close());
  const call = (name, args = {}, more = {}) => client.callTool({ name, arguments: args }, more);
  return { client, call, text: async (name, args) => (await call(name, args)).content[0].text };
}

const REVISIONS = { "2025-11-25": "legacy", "2026-07-28": { pin: "2026-07-28" } };
const WAYS = Object.keys(TRANSPORTS).flatMap((name) => Object.keys(REVISIONS).map((revision) => [name, revision]));

describe.each(WAYS)("over %s, in the revision %s", (name, revision) => {
  const open = TRANSPORTS[name];
  const versionNegotiation = { mode: REVISIONS[revision] };

  test("lends tools with annotations, images, progress, cancellation and undo", async () => {
    const space = scratch({ "dot.png": Buffer.from(PNG, "base64") });
    const { client, call } = await connect(open(space, []), { versionNegotiation });
    const hints = Object.fromEntries((await client.listTools()).tools.map((tool) => [tool.name, tool.annotations]));
    expect([hints.read_file, hints.bash_exec, hints.tool_search]).toEqual([
      { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false },
      { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true },
      undefined,
    ]);
    await expect(call("tool_search", { query: "x" })).rejects.toThrow("There is no tool named tool_search.");
    expect((await call("read_file", { file_path: "absent" })).isError).toBe(true);
    const { content } = await call("read_file", { file_path: "dot.png" });
    expect(content[1]).toEqual({ type: "image", mimeType: "image/png", data: PNG });

    expect((await call("bash_exec", { command: "echo hi; exit 3" })).structuredContent).toMatchObject({
      text: expect.stringContaining("hi"),
      exit_code: 3,
    });
    const { tools } = await client.listTools();
    expect(tools.find((tool) => tool.name === "write_file").outputSchema.required).toEqual(["text", "files"]);

    const stop = new AbortController();
    const sleep = `sleep 600.${process.pid}`;
    const command = `touch made; echo begun; ${sleep}`;
    const onprogress = ({ message }) => message?.includes("begun") && stop.abort();
    await expect(call("bash_exec", { command }, { signal: stop.signal, onprogress })).rejects.toThrow(/abort/i);
    await eventually(() => expect(space.sh("ps -A -o command=")).not.toContain(sleep));
    expect(space.has("made")).toBe(true);
    await eventually(async () => {
      await call("snapshots", { action: "undo" });
      expect(space.has("made")).toBe(false);
    });
  });

  test("asks by elicitation, and denies where the client has none", async () => {
    const space = scratch();
    const write = { file_path: "a", content: "one" };
    const mute = await connect(open(space, ["--permission", "ask"]), { versionNegotiation });
    expect(await mute.text("write_file", write)).toMatch(/^permission denied.*nobody is there/);

    const { client, text } = await connect(open(space, ["--permission", "ask"]), {
      versionNegotiation,
      capabilities: { elicitation: {} },
    });
    const answers = [{ action: "decline" }, { action: "cancel" }, { action: "accept", content: { answer: "once" } }];
    const messages = [];
    client.setRequestHandler("elicitation/create", ({ params }) => answers[messages.push(params.message) - 1]);
    expect(await text("write_file", write)).toBe("permission denied: the user said no.");
    expect(await text("write_file", write)).toBe("permission denied: the user said no.");
    expect(space.has("a")).toBe(false);
    await text("write_file", write);
    expect(space.read("a")).toBe("one");
    expect(messages[0]).toMatch(/^Allow write_file\?.*\+one/s);
  });
});

test("lends the workflows of PATH, and starts none of the user's MCP servers", async () => {
  const servers = JSON.stringify({ mcpServers: { s: oddServer(["count"]) } });
  const space = scratch({ "flows/workflow.yaml": GREETER, "odd.cjs": ODD_SERVER, ".mcp.json": servers });
  const { call, text } = await connect(TRANSPORTS.stdio(space, ["flows", "--trust"]));
  expect(await text("greet", { input: "hi" })).toContain("hello");
  const long = "x".repeat(124_000);
  expect((await call("greet", { input: long })).structuredContent).toEqual({ greeting: "hello", said: long });
  await expect(call("s__count")).rejects.toThrow("There is no tool named s__count.");
  expect(space.has("pids")).toBe(false);
});

test("stdout carries only the protocol, and the end of stdin ends the server", async () => {
  const space = scratch({ ".mcp.json": "{ broken" });
  const { child, output, done } = launch(space, ["mcp", "--debug"], { stdin: "pipe" });
  child.stdin.write(`not json\n${JSON.stringify(INITIALIZE)}\n`);
  await eventually(() => expect(output.stdout).toMatch(/\n$/));
  child.stdin.end();
  const { code, stdout, stderr } = await done;
  expect([code, JSON.parse(stdout).id]).toEqual([0, 1]);
  expect(stderr).toContain(".mcp.json is ignored");
});

test("a .mcp.json that lists Handloom itself goes one level deep", async () => {
  const listing = (...args) =>
    scratch({ a: "alpha", ".mcp.json": JSON.stringify({ mcpServers: { self: commandLine(args) } }) });
  const lent = await cli(listing(process.execPath, BIN, "mcp", "--trust"), [
    "call",
    "self.read_file",
    '{"file_path":"a"}',
    "--trust",
  ]);
  expect(lent).toMatchObject({ code: 0, stdout: expect.stringContaining("alpha") });

  // This one does wait for its own servers. The test on `started` stops a chain if the guard is broken.
  const script = 'echo x >>started; [ "$(wc -l <started)" -lt 3 ] && "$0" "$1" tools --trust';
  const space = listing("sh", "-c", script, process.execPath, BIN);
  await cli(space, ["tools", "--trust"]);
  expect(space.read("started")).toBe("x\n");
});

test("HTTP wants the token, a local Host and a local Origin, and commands never get the token", async () => {
  const { url, child, done } = await listening(scratch(), [], { HANDLOOM_MCP_TOKEN: "my-own-token" });
  async function statusWith(more) {
    const headers = {
      authorization: "Bearer my-own-token",
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      ...more,
    };
    const [response] = await once(
      request(url, { method: "POST", headers }).end(JSON.stringify(INITIALIZE)),
      "response",
    );
    return response.resume().statusCode;
  }
  const cases = [
    [{}, 200],
    [{ origin: "http://localhost:3000" }, 200],
    [{ authorization: "" }, 401],
    [{ authorization: "Bearer another" }, 401],
    [{ origin: "https://site.invalid" }, 403],
    [{ origin: "null" }, 403],
    [{ host: "site.invalid" }, 403],
    [{ "mcp-session-id": "ended" }, 404],
  ];
  for (const [headers, status] of cases) expect([headers, await statusWith(headers)]).toEqual([headers, status]);

  const { text } = await connect(overHttp(url, "my-own-token"));
  expect(await text("bash_exec", { command: 'echo "<$HANDLOOM_MCP_TOKEN>"' })).toBe("<>\n");

  const taken = await cli(scratch(), ["mcp", "--http", "--port", new URL(url).port]);
  expect(taken).toMatchObject({ code: 1, stderr: expect.stringContaining("Choose another with --port.") });
  child.kill("SIGTERM");
  expect(await done).toMatchObject({ code: 0, stdout: "", stderr: expect.not.stringContaining("my-own-token") });
});

test("HTTP keeps 100 sessions, and ends the one that was used longest ago", async () => {
  const { url, token } = await listening(scratch());
  async function post(message, more = {}) {
    const accept = "application/json, text/event-stream";
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json", accept, ...more };
    const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(message) });
    await response.text();
    return response;
  }
  const open = async () => (await post(INITIALIZE)).headers.get("mcp-session-id");
  const ping = async (id) => (await post({ jsonrpc: "2.0", id: 2, method: "ping" }, { "mcp-session-id": id })).status;

  const ids = [];
  while (ids.length < 100) ids.push(await open());
  await ping(ids[0]);
  await open();
  expect([await ping(ids[0]), await ping(ids[1]), await ping(ids[2])]).toEqual([200, 404, 200]);
});

test.each([[["--port", "1"]], [["--http", "--port", "many"]]])("refuses %j", async (flags) => {
  expect(await cli(scratch(), ["mcp", ...flags])).toMatchObject({ code: 2, stderr: expect.stringContaining("--port") });
});

test("a long integer from a client keeps its digits, and a tool of the user's has its output schema", async () => {
  const tool = `{ name: "t", parameters: { type: "object" }, outputSchema: { type: "object", required: ["id"] }, run: (args) => args }`;
  const space = scratch({ "../home/.handloom/extensions/t.js": `export default () => ({ tools: [${tool}] });` });
  const { child, output } = launch(space, ["mcp"], { stdin: "pipe" });
  const call = (id, args) =>
    `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"t","arguments":${args}}}\n`;
  child.stdin.write(`${JSON.stringify(INITIALIZE)}\n${call(2, '{"id":1234567890123456789}')}${call(3, "{}")}`);
  await eventually(() => expect(output.stdout).toContain('"structuredContent":{"id":"1234567890123456789"}'));
  await eventually(() => expect(output.stdout).toContain("does not fit its output schema: id is missing"));
});
