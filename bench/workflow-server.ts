// Workflows that the built command serves, beside a bare node:http server that does the same by hand.
// BASELINE may name the command of another build, whose plain response is measured too.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { DatabaseSync } from "@photostructure/sqlite";

const TARGETS = { plain: 0.5, baseline: 1, exec: 0.7, megabytes: 130 };
const [WARM_UPS, ROUNDS] = [4, 7];
const TOKEN = "dummy-token-for-the-benchmark";
const BODY = JSON.stringify({ who: "Ada" });
const HEADERS = [`Authorization: Bearer ${TOKEN}`, "Content-Type: application/json", `Content-Length: ${BODY.length}`];
const REQUEST = ["POST /greet HTTP/1.1", "Host: 127.0.0.1", ...HEADERS, "", BODY].join("\r\n");

/** Two seconds of requests. Raw sockets keep the client from being the limit. */
const LOAD = `
const [port, connections, request] = process.argv.slice(1);
let answered = 0;
for (let count = 0; count < connections; count++) {
  const socket = require("node:net").connect(Number(port), "127.0.0.1", () => socket.write(request));
  socket.on("data", (reply) => {
    if (!reply.includes("Hello, Ada")) throw new Error("Not the greeting: " + reply);
    answered++;
    socket.write(request);
  });
}
setTimeout(() => process.stdout.write(String(answered / 2), process.exit), 2000);`;

const BARE = `
const server = require("node:http").createServer((request, response) => {
  const chunks = [];
  const answer = (data) => response.setHeader("content-type", "application/json").end(JSON.stringify({ success: true, data }));
  request.on("data", (chunk) => chunks.push(chunk)).on("end", () => {
    const { who } = JSON.parse(Buffer.concat(chunks).toString());
    if (!process.argv[1]) return answer("Hello, " + who);
    require("node:child_process").execFile("bash", ["-c", 'echo "Hello, $0"', who], (_, stdout) => answer(stdout));
  });
});
server.listen(0, "127.0.0.1", () => console.log("http://127.0.0.1:" + server.address().port));`;

const ACTIONS = {
  plain: { apiResponse: { response: "Hello, {{ get('who') }}" } },
  exec: { exec: { command: `echo "Hello, {{ get('who') }}"` } },
  sql: { sql: { connectionName: "default", query: "SELECT * FROM people WHERE name = ?", params: ["get('who')"] } },
};

const cleanUps = [];

async function start(argv, prepare = (_folder) => {}) {
  const folder = mkdtempSync(join(tmpdir(), "handloom-bench-"));
  prepare(folder);
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    HANDLOOM_API_AUTH_TOKEN: TOKEN,
    HANDLOOM_SQL_DB_PATH: "people.db",
  };
  const log = join(folder, "log");
  const child = spawn(process.execPath, argv, { cwd: folder, env, stdio: ["ignore", openSync(log, "w"), "inherit"] });
  const ended = once(child, "close");
  cleanUps.push(async () => {
    child.kill();
    await ended;
    rmSync(folder, { recursive: true });
  });
  while (child.exitCode === null) {
    const [, port] = /127.0.0.1:(\d+)/.exec(readFileSync(log, "utf8")) ?? [];
    if (port) return { port, pid: child.pid };
    await sleep(50);
  }
  throw new Error("The server did not start.");
}

function serve(action, command = "dist/handloom.cjs") {
  return start([resolve(command), "run", ".", "--port", "0"], (folder) => {
    const workflow = {
      apiVersion: "kdeps.io/v1",
      kind: "Workflow",
      metadata: { name: "bench", targetActionId: "greet" },
      settings: { apiServer: { routes: [{ path: "/greet", methods: ["POST"] }] } },
      resources: [{ actionId: "greet", validations: { required: ["who"] }, ...action }],
    };
    writeFileSync(join(folder, "workflow.yaml"), JSON.stringify(workflow));
    const people = new DatabaseSync(join(folder, "people.db"));
    people.exec(`CREATE TABLE people (name TEXT PRIMARY KEY, greeting TEXT); INSERT INTO people VALUES ('Ada', 'Hello, Ada');
      WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 100000) INSERT INTO people SELECT i, 'Hello' FROM n`);
    people.close();
  });
}

async function rateOf({ port }, connections = 32) {
  const { stdout } = await promisify(execFile)(process.execPath, ["-e", LOAD, port, String(connections), REQUEST]);
  return Number(stdout);
}

/** The round with the median ratio, and the processor time of all rounds, which a busy machine disturbs less. */
async function compare(title, ours, other, target, connections) {
  const round = async () => [await rateOf(ours, connections), await rateOf(other, connections)];
  for (let count = 0; count < WARM_UPS; count++) await round();
  const before = [ours, other].map(({ pid }) => sumOver(pid, ticksOf));
  const rounds = [];
  while (rounds.length < ROUNDS) rounds.push(await round());
  const [ourCost, otherCost] = [ours, other].map(
    ({ pid }, side) => (sumOver(pid, ticksOf) - before[side]) / rounds.reduce((sum, rates) => sum + rates[side], 0),
  );
  const [mine, theirs] = rounds.sort(([a, b], [c, d]) => a / b - c / d)[Math.floor(ROUNDS / 2)];
  const ratios = `×${(mine / theirs).toFixed(2)}, and ×${(otherCost / ourCost).toFixed(2)} by processor time`;
  console.log(`${title}: ${Math.round(mine)} requests a second, against ${Math.round(theirs)} (${ratios})`);
  if (mine / theirs < target) process.exitCode = 1;
}

const procFile = (pid, name) => (existsSync(`/proc/${pid}`) ? readFileSync(`/proc/${pid}/${name}`, "utf8") : "");
/** Its own, and those of its children that have ended. */
const ticksOf = (pid) =>
  (procFile(pid, "stat").split(") ")[1] ?? "")
    .split(" ")
    .slice(11, 15)
    .reduce((sum, ticks) => sum + Number(ticks), 0);
/** At the peak. Shared pages count in each process. */
const megabytesOf = (pid) => Number(/VmHWM:\s+(\d+)/.exec(procFile(pid, "status"))?.[1] ?? 0) / 1024;

/** For a process and all under it. */
function sumOver(pid, measure) {
  const children = procFile(pid, `task/${pid}/children`).split(" ").filter(Boolean);
  return children.reduce((sum, child) => sum + sumOver(child, measure), measure(pid));
}

const CASES = {
  async plain() {
    const ours = await serve(ACTIONS.plain);
    await compare("a plain response, beside bare node:http", ours, await start(["-e", BARE]), TARGETS.plain);
    const { BASELINE } = process.env;
    if (BASELINE)
      await compare("the same, beside the baseline", ours, await serve(ACTIONS.plain, BASELINE), TARGETS.baseline);
  },
  async exec() {
    await compare(
      "a command, beside a bare spawn",
      await serve(ACTIONS.exec),
      await start(["-e", BARE, "spawn"]),
      TARGETS.exec,
      16,
    );
  },
  async sql() {
    const ours = await serve(ACTIONS.sql);
    let rate = 0;
    for (let round = 0; round < ROUNDS; round++) rate = await rateOf(ours);
    const megabytes = sumOver(ours.pid, megabytesOf);
    console.log(`a SQLite lookup: ${Math.round(rate)} requests a second, in ${Math.round(megabytes)} MB at the peak`);
    if (megabytes > TARGETS.megabytes) process.exitCode = 1;
  },
};

for (const name of process.env.CASES?.split(",") ?? Object.keys(CASES)) {
  try {
    await CASES[name]();
  } finally {
    for (const cleanUp of cleanUps.splice(0)) await cleanUp();
  }
}
