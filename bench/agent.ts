// The built command against a model that answers at once, beside a bare Node loop that runs the same calls unguarded.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const RUNS = 5;
const ROUNDS = 50;
const LONG_ROUNDS = 2000;

const BARE_LOOP = `
const [{ request }, { execSync }, { readFileSync }] = ["http", "child_process", "fs"].map(require);
let messages = JSON.stringify({ role: "user", content: "Go." });
(function ask() {
  request(process.argv[1], { method: "POST" }, async (response) => {
    const { delta } = JSON.parse((await response.toArray()).join("").split("\\n")[0].slice(6)).choices[0];
    if (!delta.tool_calls) process.exit();
    const { command, file_path } = JSON.parse(delta.tool_calls[0].function.arguments);
    const content = String(command ? execSync(command, { shell: "bash" }) : readFileSync(file_path));
    messages += "," + JSON.stringify(delta) + "," + JSON.stringify({ role: "tool", content });
    ask();
  }).end('{"messages":[' + messages + "]}");
})();`;

const AGENTS = {
  bare: (url) => ["-e", BARE_LOOP, url],
  handloom: (url) => [
    resolve("dist/handloom.cjs"),
    "-p",
    "Go.",
    "--base-url",
    url,
    "--model",
    "m",
    "--max-rounds",
    "0",
  ],
};

/** Each call's result must hold `got-<round>`, which the call itself does not. */
const CALLS = {
  read: (round) => ["read_file", { file_path: `file-${round}` }],
  echo: (round) => ["bash_exec", { command: `echo got''-${round}` }],
  change: (round) => ["bash_exec", { command: `echo got''-${round} | tee new-${round}` }],
};

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const root = mkdtempSync(join(tmpdir(), "handloom-bench-"));
const [cwd, home] = [join(root, "work"), join(root, "home")];

function makeWorkspace(files) {
  rmSync(cwd, { recursive: true, force: true });
  mkdirSync(cwd);
  for (let round = 0; round < files; round++)
    writeFileSync(join(cwd, `file-${round}`), `got-${round}\n${"A line of an ordinary small text file.\n".repeat(10)}`);
  execFileSync("git", ["init", "-q"], { cwd });
}

/** The gaps run from the end of one reply to the end of the next request. */
async function run(agent, scenario, rounds) {
  makeWorkspace(rounds);
  const result = { gaps: [], bytes: 0, memory: 0 };
  const model = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray());
    const round = result.gaps.push(performance.now() - repliedAt) - 1;
    if (round > 0 && !body.subarray(-1000).includes(`got-${round - 1}`)) throw new Error(`Round ${round} failed.`);
    const [name, args] = CALLS[scenario](round);
    const tool_calls = [{ index: 0, id: `c${round}`, function: { name, arguments: JSON.stringify(args) } }];
    if (round === rounds) {
      result.bytes = body.length;
      result.memory = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))[1] / 1024;
    }
    const choices = [{ delta: round < rounds ? { tool_calls } : { content: "Done." }, finish_reason: "stop" }];
    response.setHeader("content-type", "text/event-stream");
    response.end(`data: ${JSON.stringify({ choices })}\n\ndata: [DONE]\n\n`);
    repliedAt = performance.now();
  });
  await once(model.listen(0, "127.0.0.1"), "listening");
  let repliedAt = performance.now();
  const child = spawn(process.execPath, AGENTS[agent](`http://127.0.0.1:${model.address().port}/v1`), {
    cwd,
    env: { PATH: process.env.PATH, HOME: home },
    stdio: ["ignore", "ignore", "inherit"],
  });
  await once(child, "exit");
  model.close();
  if (result.gaps.length !== rounds + 1) throw new Error(`${agent} stopped after ${result.gaps.length} requests.`);
  return result;
}

/** The agents take turns, so that a busy moment hits both. */
async function compare(scenario, rounds, figures) {
  const runs = { bare: [], handloom: [] };
  for (let count = 0; count < RUNS; count++)
    for (const agent of Object.keys(runs)) runs[agent].push(await run(agent, scenario, rounds));
  for (const [label, figureOf] of Object.entries(figures)) {
    const [bare, ours] = [runs.bare, runs.handloom].map((each) => median(each.map(figureOf)));
    console.log(`${label}: ${ours.toFixed(1)}; bare loop ${bare.toFixed(1)} (×${(ours / bare).toFixed(2)})`);
  }
}

try {
  mkdirSync(join(home, ".handloom"), { recursive: true });
  // The long session is never compacted.
  writeFileSync(join(home, ".handloom/config.toml"), "agent.context_tokens = 100_000_000");
  await run("handloom", "change", 2);
  const round = ({ gaps }) => median(gaps.slice(1));
  await compare("read", ROUNDS, { "start, ms": ({ gaps }) => gaps[0], "read round, ms": round });
  await compare("echo", ROUNDS, { "echo round, ms": round, "peak memory of Node, MiB": ({ memory }) => memory });
  await compare("change", ROUNDS, { "change round, ms": round });
  await compare("read", LONG_ROUNDS, {
    "read round near 50, ms": ({ gaps }) => median(gaps.slice(25, 75)),
    "read round near 2,000, ms": ({ gaps }) => median(gaps.slice(-50)),
    "its request, kB": ({ bytes }) => bytes / 1000,
  });
} finally {
  rmSync(root, { recursive: true });
}
