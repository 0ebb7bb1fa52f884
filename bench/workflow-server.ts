// Requests a second of a workflow that the built command serves, beside a bare node:http server that does the same by hand.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";

const TARGET_RATIO = 0.5;
const ROUNDS = 5;
const TOKEN = "dummy-token-for-the-benchmark";
const BODY = JSON.stringify({ who: "Ada" });
const HEADERS = [`Authorization: Bearer ${TOKEN}`, "Content-Type: application/json", `Content-Length: ${BODY.length}`];
const REQUEST = ["POST /greet HTTP/1.1", "Host: 127.0.0.1", ...HEADERS, "", BODY].join("\r\n");

/** 10,000 requests on 32 connections, for at most 5 s. Raw sockets keep the client from being the limit. */
const LOAD = `
const [port, request] = process.argv.slice(1);
const start = performance.now();
let answered = 0;
function finish() {
  require("node:fs").writeSync(1, String(Math.round((answered * 1000) / (performance.now() - start))));
  process.exit();
}
for (let count = 0; count < 32; count++) {
  const socket = require("node:net").connect(Number(port), "127.0.0.1", () => socket.write(request));
  socket.on("data", (reply) => {
    if (!reply.includes("Hello, Ada")) throw new Error("Not the greeting: " + reply);
    if (++answered === 10000) finish();
    socket.write(request);
  });
}
setTimeout(finish, 5000);`;

const WORKFLOW = {
  apiVersion: "kdeps.io/v1",
  kind: "Workflow",
  metadata: { name: "bench", targetActionId: "greet" },
  settings: { apiServer: { routes: [{ path: "/greet", methods: ["POST"] }] } },
  resources: [
    { actionId: "greet", validations: { required: ["who"] }, apiResponse: { response: "Hello, {{ get('who') }}" } },
  ],
};

function greetByHand(request, response) {
  const chunks = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", () => {
    const { who } = JSON.parse(Buffer.concat(chunks).toString());
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ success: true, data: `Hello, ${who}` }));
  });
}

async function requestsASecond(port) {
  const { stdout } = await promisify(execFile)(process.execPath, ["-e", LOAD, String(port), REQUEST]);
  return Number(stdout);
}

const folder = mkdtempSync(join(tmpdir(), "handloom-bench-"));
writeFileSync(join(folder, "workflow.yaml"), JSON.stringify(WORKFLOW));
const served = spawn(process.execPath, [resolve("dist/handloom.cjs"), "run", ".", "--port", "0"], {
  cwd: folder,
  env: { HOME: folder, HANDLOOM_API_AUTH_TOKEN: TOKEN },
  stdio: ["ignore", "pipe", "inherit"],
});
const ended = once(served, "close");
const bare = createServer(greetByHand);
await once(bare.listen(0, "127.0.0.1"), "listening");

try {
  const [announcement] = await once(served.stdout, "data", { signal: AbortSignal.timeout(30_000) });
  const [port] = /\d+$/.exec(String(announcement).trim());
  const measure = async () => ({
    plain: await requestsASecond(bare.address().port),
    ours: await requestsASecond(port),
  });
  // Two rounds only warm up the compiler.
  await measure();
  await measure();
  const rounds = [];
  while (rounds.length < ROUNDS) rounds.push(await measure());
  const { plain, ours } = rounds.sort((a, b) => a.ours / a.plain - b.ours / b.plain)[Math.floor(ROUNDS / 2)];
  console.log(`workflow: ${ours} requests a second; bare node:http: ${plain} (×${(ours / plain).toFixed(2)})`);
  if (ours / plain < TARGET_RATIO) process.exitCode = 1;
} finally {
  bare.close();
  served.kill();
  await ended;
  rmSync(folder, { recursive: true });
}
