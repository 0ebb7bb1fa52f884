// ITEMS=10000 makes it the trial of docs/runs.md.
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { expect, test } from "vitest";
import { cli, launch } from "../support/cli.js";
import { useDatabases } from "../support/databases.js";
import { scratch } from "../support/scratch.js";
import { serve } from "../support/server.js";
import { respond, workflowFiles } from "../support/workflows.js";

const ITEMS = Number(process.env.ITEMS ?? 400);
const LANES = 8;
const FAULTS = ["kill", "crash", "kill", "kill", "crash", "kill"];
const database = useDatabases();

test("a long run loses no item to killed workers and a crashed database", { timeout: 900_000 }, async (context) => {
  const { url: store, server } = await database(context, "postgres");
  const [keys, gates] = [new Map(), []];
  let requests = 0;
  const url = await serve(async (request, response) => {
    const item = await text(request);
    keys.set(item, new Set(keys.get(item)).add(request.headers["idempotency-key"]));
    requests++;
    // So that the run cannot finish before its next fault.
    while (keys.size > gates[0]) await sleep(5);
    response.end(item);
  });
  gates.push(...FAULTS.map((_, index) => ((index + 1) * ITEMS) / (FAULTS.length + 1)));
  const httpClient = {
    method: "POST",
    url,
    data: "{{ item }}",
    headers: { "Idempotency-Key": "{{ info('idempotency_key') }}" },
  };
  const send = { items: [`{{ 1..${ITEMS} }}`], concurrency: LANES, httpClient };
  const out = respond("{{ map(get('send'), int(.body)) == 1..len(get('send')) ? len(get('send')) : 'out of order' }}", [
    "send",
  ]);
  const space = scratch(workflowFiles("w", { send, out }), { HANDLOOM_STORE: store });
  const processes = [launch(space, ["run", "w", "--input", "{}"]), ...[1, 2, 3].map(() => launch(space, ["worker"]))];

  for (const fault of FAULTS) {
    await expect.poll(() => keys.size, { timeout: 300_000, interval: 5 }).toBeGreaterThan(gates[0]);
    if (fault === "crash") {
      gates.shift();
      await server.crash();
      await sleep(1000);
      await server.start();
      continue;
    }
    const client = new pg.Client(store);
    await client.connect();
    const { rows } = await client
      .query("SELECT worker_id FROM handloom_runs.workflow_runs")
      .finally(() => client.end());
    const owner = processes.find(({ child }) => String(child.pid) === rows[0].worker_id.split(":")[1]);
    gates.shift();
    owner.child.kill("SIGKILL");
    if (owner !== processes[0]) processes.push(launch(space, ["worker"]));
  }

  const log = () => processes.map(({ output }) => output.stdout).join("");
  await expect.poll(log, { timeout: 300_000 }).toMatch(/status=(done|failed)/);
  const run = JSON.parse((await cli(space, ["runs", "show", /run=(\S+)/.exec(log())[1], "--json"])).stdout);
  expect([run.error, run.output, keys.size]).toEqual([undefined, ITEMS, ITEMS]);
  expect([...keys.values()].every(({ size }) => size === 1)).toBe(true);
  expect(requests - ITEMS).toBeLessThanOrEqual(LANES * FAULTS.filter((fault) => fault === "kill").length);
  if (process.env.ITEMS) process.stdout.write(`${requests - ITEMS} items were repeated, in ${run.duration_ms} ms.\n`);
});
