// Runs the suite whose command line is given against `handloom mcp --http`, with its test tools as an extension.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { createServer, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
const home = mkdtempSync(join(tmpdir(), "handloom-conformance-"));
cpSync(here("tools.mjs"), join(home, ".handloom/extensions/tools.mjs"));
const env = { PATH: process.env.PATH, HOME: home, HANDLOOM_MCP_TOKEN: "conformance" };
const server = spawn(process.execPath, [here("../../dist/handloom.cjs"), "mcp", "--http", "--port", "0"], {
  cwd: home,
  env,
});
const [url] = /http:\S+/.exec(await once(server.stderr, "data"));

// The suite sends no token.
const relay = createServer((incoming, outgoing) => {
  const headers = { ...incoming.headers, authorization: "Bearer conformance" };
  const onward = request(url, { method: incoming.method, headers }, (reply) => {
    outgoing.writeHead(reply.statusCode, reply.headers).flushHeaders();
    reply.pipe(outgoing);
  });
  incoming.pipe(onward.on("error", () => outgoing.destroy()));
  outgoing.on("close", () => onward.destroy());
});
await once(relay.listen(0, "127.0.0.1"), "listening");

const [program, ...args] = process.argv.slice(2);
const suite = spawn(program, [...args, "--url", `http://127.0.0.1:${relay.address().port}/mcp`], { stdio: "inherit" });
[process.exitCode] = await once(suite, "close");
relay.close().closeAllConnections();
server.kill();
await once(server, "close");
rmSync(home, { recursive: true });
