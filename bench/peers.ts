// The built command beside pi and Codex, against a model that answers at once, so that all the time is the agent's.
// docs/speed.md says how to install them in PEERS_DIR. It needs Linux.
// RUNS sets the number of runs, and FILES the size of the large repository.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { runAlone } from "./features/alone.js";

const RUNS = Number(process.env.RUNS ?? 5);
const ROUNDS = 50;
const LARGE_FILES = Number(process.env.FILES ?? 20_000);
const PEERS = process.env.PEERS_DIR;

if (!PEERS) {
  console.log("Skipped: PEERS_DIR is not set. See docs/speed.md.");
  process.exit();
}
runAlone();

type Call = [name: string, args: object];

interface Agent {
  program: string;
  args: string[];
  /** The files that point it at the model, by their path in its home folder. */
  settings(url: string): Record<string, string>;
  run(command: string): Call;
  read(path: string): Call;
}

const peer = (name: string): string => resolve(PEERS, name, "node_modules/.bin", name);

const AGENTS: Record<string, Agent> = {
  handloom: {
    program: resolve("dist/handloom.cjs"),
    args: ["-p"],
    settings: (url) => ({ ".handloom/config.toml": `agent = { base_url = "${url}", model = "m" }` }),
    run: (command) => ["bash_exec", { command }],
    read: (file_path) => ["read_file", { file_path }],
  },
  pi: {
    program: peer("pi"),
    args: ["--provider", "bench", "--model", "m", "-p"],
    settings(baseUrl) {
      const bench = { baseUrl, api: "openai-completions", apiKey: "none", models: [{ id: "m" }] };
      return { ".pi/agent/models.json": JSON.stringify({ providers: { bench } }) };
    },
    run: (command) => ["bash", { command }],
    read: (path) => ["read", { path }],
  },
  codex: {
    program: peer("codex"),
    args: ["exec", "--sandbox", "danger-full-access"],
    // What it would fetch is off, so that it does not wait for a network.
    settings: (url) => ({
      ".codex/config.toml": [
        'model = "m"\nmodel_provider = "bench"\nweb_search = "disabled"',
        "check_for_update_on_startup = false\nanalytics.enabled = false",
        ...["apps", "plugins", "remote_plugin", "daemon_auto_start"].map((name) => `features.${name} = false`),
        `model_providers.bench = { name = "bench", base_url = "${url}", wire_api = "responses" }`,
      ].join("\n"),
    }),
    run: (cmd) => ["exec_command", { cmd }],
    read: (path) => ["exec_command", { cmd: `cat ${path}` }],
  },
};

/** The result of each round's call must hold `got-<round>`, which the call itself does not. */
const SCENARIOS = {
  read: { rounds: ROUNDS, call: (agent: Agent, round: number) => agent.read(`file-${round}`) },
  echo: { rounds: ROUNDS, call: (agent: Agent, round: number) => agent.run(`echo got''-${round}`) },
  change: {
    rounds: ROUNDS,
    call: (agent: Agent, round: number) => agent.run(`echo got''-${round} | tee new-${round}`),
  },
  large: { rounds: ROUNDS, call: (agent: Agent, round: number) => agent.run(`sh write.sh ${round}`) },
  flood: { rounds: 1, call: (agent: Agent) => agent.run(`yes ${"x".repeat(99)} | head -c 200000000; echo got''-0`) },
};
type Scenario = keyof typeof SCENARIOS;

const root = mkdtempSync(join(tmpdir(), "handloom-bench-"));
const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

function put(folder: string, files: Record<string, string>): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

/** A committed repository of small files, without what an earlier run has written. */
function repository(cwd: string, count: number): string {
  const git = (...args: string[]) => execFileSync("git", ["-c", "gc.auto=0", ...args], { cwd });
  if (!existsSync(cwd)) {
    const pathOf = (n: number): string => (n < ROUNDS ? `file-${n}` : `src/${n % 40}/${n % 1000}/${n}`);
    const files = Array.from({ length: count }, (_, n) => [pathOf(n), `got-${n}\n${"An ordinary line.\n".repeat(20)}`]);
    put(cwd, { ...Object.fromEntries(files), "write.sh": 'echo "got-$1" | tee "new-$1"\n' });
    git("init", "-q");
    git("add", ".");
    git("-c", "user.name=Bench", "-c", "user.email=bench@example.invalid", "commit", "-qm", "Files");
  }
  git("clean", "-qf");
  return cwd;
}

/** One reply as server-sent events, in the Responses format or that of chat completions. */
function replyWith(call: Call | undefined, round: number, isResponses: boolean): string {
  const [id, fn] = [`c${round}`, call && { name: call[0], arguments: JSON.stringify(call[1]) }];
  const data = (event: object): string => `data: ${JSON.stringify(event)}\n\n`;
  if (!isResponses) {
    const delta = fn ? { tool_calls: [{ index: 0, id, type: "function", function: fn }] } : { content: "Done." };
    return `${data({ choices: [{ index: 0, delta, finish_reason: fn ? "tool_calls" : "stop" }] })}data: [DONE]\n\n`;
  }
  const item = fn
    ? { type: "function_call", call_id: id, ...fn }
    : { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] };
  return data({ type: "response.output_item.done", item }) + data({ type: "response.completed", response: { id } });
}

/** The resident KiB of a process and all below it. One that has forked and not yet started its program is a copy. */
function residentOf(pid: string, parentCommand?: string): number {
  try {
    const command = readFileSync(`/proc/${pid}/cmdline`, "utf8");
    const own = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0);
    const children = readdirSync(`/proc/${pid}/task`).flatMap(
      (task) => readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").match(/\d+/g) ?? [],
    );
    return children.reduce((sum, child) => sum + residentOf(child, command), command === parentCommand ? 0 : own);
  } catch {
    return 0; // It has just ended.
  }
}

/** `gaps` run from the start, and then from each reply, to the end of the next request. */
async function measure(name: string, agent: Agent, scenario: Scenario) {
  const { rounds, call } = SCENARIOS[scenario];
  const count = scenario === "large" ? LARGE_FILES : ROUNDS;
  const [cwd, home] = [repository(join(root, `${name}-${count}`), count), join(root, `${name}-home`)];
  const result = { gaps: [] as number[], bytes: 0, memory: 0, total: 0 };
  let lost = 0;
  const model = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray());
    if (request.method !== "POST") return void response.writeHead(404).end();
    const round = result.gaps.push(performance.now() - repliedAt) - 1;
    if (round === 0) result.bytes = body.length;
    else if (!body.includes(`got-${round - 1}`)) lost++;
    response.setHeader("content-type", "text/event-stream");
    const next = round < rounds ? call(agent, round) : undefined;
    response.end(replyWith(next, round, request.url?.endsWith("/responses") === true));
    repliedAt = performance.now();
  });
  await once(model.listen(0, "127.0.0.1"), "listening");
  put(home, agent.settings(`http://127.0.0.1:${(model.address() as AddressInfo).port}/v1`));
  const env = { PATH: `${dirname(process.execPath)}:${process.env.PATH}`, HOME: home, PI_OFFLINE: "1" };

  const start = performance.now();
  let repliedAt = start;
  const child = spawn(agent.program, [...agent.args, "Go."], { cwd, env, stdio: "ignore", timeout: 300_000 });
  const sampler = setInterval(() => {
    result.memory = Math.max(result.memory, residentOf(String(child.pid)) / 1024);
  }, 10);
  const [code] = await once(child, "exit");
  result.total = performance.now() - start;
  clearInterval(sampler);
  model.close().closeAllConnections();
  if (code !== 0 || lost > 0 || result.gaps.length !== rounds + 1)
    throw new Error(`${name} failed ${scenario}: exit ${code}, ${result.gaps.length} requests, ${lost} wrong results.`);
  return result;
}

type Result = Awaited<ReturnType<typeof measure>>;
const agents = Object.entries(AGENTS).filter(([, { program }]) => existsSync(program));

/** The agents take turns, so that a busy moment hits them all. */
async function compare(scenario: Scenario, figures: Record<string, (result: Result) => number>): Promise<void> {
  const runs: Result[][] = agents.map(() => []);
  for (let count = 0; count < RUNS; count++)
    for (const [at, [name, agent]] of agents.entries()) runs[at]?.push(await measure(name, agent, scenario));
  for (const [label, figureOf] of Object.entries(figures)) {
    const [ours = 0, ...theirs] = runs.map((each) => median(each.map(figureOf)));
    const cells = theirs.map(
      (value, at) => `${agents[at + 1]?.[0]} ${value.toFixed(1)} (×${(ours / value).toFixed(2)})`,
    );
    console.log([`${label}: ${ours.toFixed(1)}`, ...cells].join("; "));
  }
}

try {
  if (agents.length < 2) throw new Error(`Neither ${peer("pi")} nor ${peer("codex")} exists. See docs/speed.md.`);
  // Unmeasured, for what each sets up once.
  for (const [name, agent] of agents) await measure(name, agent, "echo");
  const round = ({ gaps }: Result): number => median(gaps.slice(1));
  const memory = ({ memory }: Result): number => memory;
  await compare("read", {
    "start, ms": ({ gaps }) => gaps[0] ?? 0,
    "first request, bytes": ({ bytes }) => bytes,
    "read round, ms": round,
  });
  await compare("echo", { "echo round, ms": round, "memory, echo, MiB": memory });
  await compare("change", { "change round, ms": round });
  await compare("large", { "large round, ms": round, "memory, large, MiB": memory });
  await compare("flood", { "time, flood, ms": ({ total }) => total, "memory, flood, MiB": memory });
} finally {
  rmSync(root, { recursive: true, force: true });
}
