// Each feature through each interface, at a usual size and at ten times that, beside its natural baseline.
// `npm run bench features:search` runs the cases whose name holds "search". BUILD names another build's dist folder, SEED
// gives other inputs, WAYS and SCALES narrow a run (as in WAYS=mcp SCALES=10), and PEERS_DIR holds pi. It needs Linux.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { SMTPServer } from "smtp-server";
import { runAlone } from "./features/alone.js";
import { CASES, type Call, type Case, MAIL, SITE, type Way } from "./features/cases.js";
import { prose, put, times } from "./features/inputs.js";

runAlone();

const BUILD = resolve(process.env.BUILD ?? "dist");
const [HANDLOOM, PI] = [join(BUILD, "handloom.cjs"), resolve(process.env.PEERS_DIR ?? "", "pi/node_modules/.bin/pi")];
/** The system counts CPU time in ticks of 10 ms, so a quick call is repeated for this long. */
const [TICK_MS, LEAST_MS] = [10, 600];
/** Work that takes this long is timed once, since caches make no difference to it. */
const ONCE_MS = 20_000;
const root = mkdtempSync(join(tmpdir(), "handloom-bench-"));
const HOME = join(root, "home");
const env = { PATH: process.env.PATH, HOME, PI_OFFLINE: "1", COHERE_API_KEY: "none", HANDLOOM_RAG_BASE_URL: SITE };

function cpuMs(): number {
  const ticks = readdirSync("/proc").flatMap((pid) => {
    try {
      // Its own user and system time, and those of the children that it has waited for.
      return Number(pid)
        ? (readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ").slice(11, 15) ?? [])
        : [];
    } catch {
      return []; // It has just ended.
    }
  });
  return TICK_MS * ticks.reduce((sum, each) => sum + Number(each), 0);
}

/** The turn that the model is playing. */
let turn = { calls: [] as Call[], result: "", pid: 0, peakMb: 0 };

function replyTo({ messages }: { messages: { role: string; content: unknown }[] }): string {
  const isSubagent = messages.some(({ role, content }) => role === "user" && /Task \d/.test(JSON.stringify(content)));
  const [name, args] = (!isSubagent && turn.calls.shift()) || [];
  turn.result = JSON.stringify(messages.findLast(({ role }) => role === "tool")?.content ?? turn.result);
  turn.peakMb = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${turn.pid}/status`, "utf8"))?.[1]) / 1024;
  const call = {
    index: 0,
    id: `c${messages.length}`,
    type: "function",
    function: { name, arguments: JSON.stringify(args) },
  };
  const choice = {
    delta: name ? { tool_calls: [call] } : { content: "Done." },
    finish_reason: name ? "tool_calls" : "stop",
  };
  return `data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\ndata: [DONE]\n\n`;
}

const paragraph = `<p>${prose(40)}</p>\n`;
/** As a search service or a RAG service gives them. */
function hits({ top_k, max_results }: Record<string, number>): string {
  const hit = { title: "Hit", text: paragraph, content: paragraph };
  return JSON.stringify({ results: times(top_k ?? max_results ?? 0, (at) => ({ ...hit, url: `${SITE}/page/${at}` })) });
}
const site = createServer(async (request, response) => {
  const [body, url = ""] = [String(Buffer.concat(await request.toArray())), request.url];
  const send = (type: string, text: string): void => void response.setHeader("content-type", type).end(text);
  if (url.endsWith("/chat/completions")) send("text/event-stream", replyTo(JSON.parse(body)));
  else if (url.endsWith("/rerank")) send("application/json", '{"results": [{"index": 0, "relevance_score": 1}]}');
  else if (/\/(query|search)$/.test(url)) send("application/json", hits(JSON.parse(body)));
  else send("text/html", paragraph.repeat(Number(/page\/(\d+)/.exec(url)?.[1] ?? 0)));
});

async function command(program: string, args: string[]): Promise<string> {
  const child = spawn(program, args, { env, stdio: ["ignore", "pipe", "pipe"] });
  turn.pid = child.pid ?? 0;
  const [output, errors, [code]] = await Promise.all([
    child.stdout.toArray(),
    child.stderr.toArray(),
    once(child, "exit"),
  ]);
  if (code !== 0) throw new Error(`${output.join("")}${errors.join("")}`);
  return output.join("");
}

async function play(program: string, args: string[], calls: Call[]): Promise<string> {
  turn = { ...turn, calls, result: "" };
  await command(program, [...args, "-p", "Go."]);
  return turn.result;
}

/** `send` makes the calls and gives the last result. */
type Session = { send(calls: Call[]): Promise<string>; close?(): unknown };

const inOrder = (send: (...call: Call) => Promise<string>) => async (calls: Call[]) => {
  let result = "";
  for (const call of calls) result = await send(...call);
  return result;
};

/** The first two are timed in a running process, and the others with their start. */
const WAYS: Record<Way, () => Session | Promise<Session>> = {
  async library() {
    const toolbox = await (await import(join(BUILD, "index.js"))).createToolbox({
      cwd: process.cwd(),
      env,
      onAsk: () => true,
    });
    return { send: inOrder(async (name, args) => (await toolbox.call(name, args)).text), close: () => toolbox.close() };
  },
  async mcp() {
    const server = spawn(HANDLOOM, ["mcp", "--tools", "full"], { env, stdio: ["pipe", "pipe", "ignore"] });
    const replies = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
    async function ask(method: string, params: object): Promise<string> {
      server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method, params })}\n`);
      return (await replies.next()).value;
    }
    await ask("initialize", {
      protocolVersion: "2025-06-18",
      capabilities: {},
      clientInfo: { name: "b", version: "1" },
    });
    const send = inOrder((name, args) => ask("tools/call", { name, arguments: args }));
    return { send, close: () => once(server.stdin.end() && server, "exit") };
  },
  call: () => ({ send: inOrder((name, args) => command(HANDLOOM, ["call", name, JSON.stringify(args)])) }),
  run: () => ({
    send: inOrder((name, args) => {
      const metadata = { name: "bench", targetActionId: "only" };
      const resources = [
        { actionId: "only", ...(name.endsWith(":") ? { [name.slice(0, -1)]: args } : { tool: { name, with: args } }) },
      ];
      put(
        "../flow/workflow.yaml",
        JSON.stringify({ apiVersion: "kdeps.io/v1", kind: "Workflow", metadata, resources }),
      );
      return command(HANDLOOM, ["run", "../flow", "--input", "{}"]);
    }),
  }),
  turn: () => ({ send: (calls) => play(HANDLOOM, [], calls) }),
};

let round = 0;

/** The mean CPU time of all processes. The first run only warms the caches, unless the case is about a cold one. */
async function measure(work: () => unknown, reset?: () => void): Promise<number> {
  const cold = cpuMs();
  if (!reset) await work();
  if (cpuMs() - cold > ONCE_MS) return cpuMs() - cold;
  let [runs, spent] = [0, 0];
  for (let batch = 1; spent < LEAST_MS || (!reset && runs < 3); batch *= reset ? 1 : 2) {
    reset?.();
    const start = cpuMs();
    for (let count = 0; count < batch; count++) await work();
    [runs, spent] = [runs + batch, spent + cpuMs() - start];
  }
  return spent / runs;
}

async function compare(name: string, each: Case, size: number): Promise<void> {
  const { prepare, settings = "", calls, expected, baseline, reset, ways = Object.keys(WAYS) as Way[] } = each;
  for (const entry of readdirSync(root)) rmSync(join(root, entry), { recursive: true });
  mkdirSync(join(root, "work"));
  process.chdir(join(root, "work"));
  const model = `agent.base_url = "${SITE}/v1"\nagent.model = "m"\nnetwork.allow = ["${new URL(SITE).host}"]`;
  put(join(HOME, ".handloom/config.toml"), `${model}\n${settings}`);
  const bench = { baseUrl: `${SITE}/v1`, api: "openai-completions", apiKey: "none", models: [{ id: "m" }] };
  put(join(HOME, ".pi/agent/models.json"), JSON.stringify({ providers: { bench } }));
  round = 0;
  prepare?.(size);

  const [beside, work] = baseline;
  const memory = (): string => (beside === "pi" ? `, ${turn.peakMb.toFixed(0)} MB` : "");
  const base = await measure(async () => {
    const made = await work(size, ++round);
    if (beside !== "pi") return;
    const result = await play(PI, ["--provider", "bench", "--model", "m"], made as Call[]);
    if (!result.includes("Success")) throw new Error(`pi gave ${result.slice(0, 300)}`);
  }, reset);
  const cells = [`${name}, ${size} ${each.size[1]}: ${beside} ${base.toFixed(1)} ms${memory()}`];
  for (const way of ways.filter((each) => process.env.WAYS?.includes(each) ?? true)) {
    const session = await WAYS[way]();
    const ms = await measure(async () => {
      const result = await session.send(calls(size, ++round));
      if (!result.includes(expected)) throw new Error(`${way} gave ${result.slice(0, 300)}`);
    }, reset).finally(session.close);
    cells.push(`${way} ${ms.toFixed(1)} (×${(ms / base).toFixed(2)})${memory()}`);
  }
  console.log(cells.join("; "));
}

await once(site.listen(Number(new URL(SITE).port), "127.0.0.1"), "listening");
new SMTPServer({ authOptional: true, disabledCommands: ["STARTTLS"], disableReverseLookup: true }).listen(
  MAIL.port,
  MAIL.host,
);
const wanted = process.argv.slice(2);
for (const [name, each] of Object.entries(CASES)) {
  if (wanted.length > 0 && !wanted.some((part) => name.includes(part))) continue;
  const lacksPi = each.baseline[0] === "pi" && (!existsSync(PI) || Number.parseInt(process.versions.node, 10) < 22);
  const lacks = [each.needs ?? []].flat().find((need) => !existsSync(need) && spawnSync("which", [need]).status !== 0);
  if (lacksPi || lacks) {
    console.log(`${name}: skipped, since it needs ${lacks ?? "Node 22, and pi in PEERS_DIR"}.`);
    continue;
  }
  for (const size of (process.env.SCALES ?? "1,10").split(",").map((scale) => each.size[0] * Number(scale))) {
    await compare(name, each, size).catch((error) => {
      console.log(`${name}, ${size}: failed. ${error.message}`);
      process.exitCode = 1;
    });
  }
}
rmSync(root, { recursive: true });
process.exit();
