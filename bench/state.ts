// What memory and KV calls cost through the whole road, in a small store and in a large one.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { remindOfFacts } from "../src/features/memory/reminder.js";
import type { Runtime } from "../src/runtime/runtime.js";
import { openRuntime } from "../src/runtime/runtime.js";

const [SMALL, LARGE] = [1000, 100_000];
const RUNS = 300;
const TARGET_MS = 2;
const WORDS = `build test deploy server port cache branch release config schema queue worker token login invoice report
  backup mirror lint format bundle router index search upload billing staging nightly review migration`.split(/\s+/);

let seed = 1;
function random(below: number): number {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed % below;
}

/** Few words, so that most trigrams are in many rows: the hard case for the index. */
const sentence = (): string => Array.from({ length: 10 }, () => WORDS[random(WORDS.length)]).join(" ");
const ticket = (row: number): string => ((row + 1) * 2_654_435_761).toString(36);

async function fill({ host }: Runtime, rows: number): Promise<void> {
  const [memory, kv] = [host.store.memory(host.settings.cwd), host.store.kv(host.settings.agentName)];
  for (let row = 0; row < rows; row++) {
    await memory.save({ key: `fact-${row}`, value: `${sentence()} ${ticket(row)}`, session: "earlier" });
    await kv.set({ key: `key-${row}`, value: sentence(), onlyIfAbsent: false, maxKeys: rows });
  }
}

function casesFor(runtime: Runtime, rows: number): Record<string, (run: number) => Promise<unknown>> {
  async function call(name: string, args: object): Promise<void> {
    const { ok, text } = await runtime.call(name, args);
    if (!ok) throw new Error(`${name}: ${text}`);
  }
  const query = (): Promise<void> =>
    call("memory_query", { query: 'map(filter(memory, .value contains "queue"), .key)' });
  const turn = runtime.beginTurn({ session: "bench", title: "bench" });
  const prompt = "Why does the nightly deploy to staging fail after the billing migration?";
  return {
    "memory_save, new": (run) => call("memory_save", { key: `new-${run}`, value: sentence() }),
    "memory_save, replacing": () => call("memory_save", { key: `fact-${random(rows)}`, value: sentence() }),
    memory_delete: (run) => call("memory_delete", { key: `new-${run}` }),
    "memory_search, one hit": () => call("memory_search", { query: ticket(random(rows)).slice(1) }),
    "memory_search, common": () => call("memory_search", { query: "EPLOY" }),
    "memory_search, no hit": () => call("memory_search", { query: "kubernetes" }),
    "memory_search, 2 letters, no hit": () => call("memory_search", { query: "zé" }),
    "memory_search, rare phrase of common words": () => call("memory_search", { query: "test port lint queue" }),
    memory_list: () => call("memory_list", {}),
    memory_query: query,
    "memory_save, then memory_query": () => call("memory_save", { key: "latest", value: sentence() }).then(query),
    kv_set: (run) => call("kv_set", { key: `new-${run}`, value: sentence() }),
    kv_set_nx: (run) => call("kv_set_nx", { key: `lock-${run}`, value: "mine", ttl: "5m" }),
    kv_get: () => call("kv_get", { key: `key-${random(rows)}` }),
    kv_list: () => call("kv_list", { prefix: "key-", after: `key-${random(900)}` }),
    kv_delete: (run) => call("kv_delete", { key: `new-${run}` }),
    "reminder, first prompt": () => remindOfFacts(runtime.host, turn, { prompt, isFresh: true }),
    "reminder, later request": () => remindOfFacts(runtime.host, turn, { isFresh: false }),
  };
}

async function measure(root: string, rows: number): Promise<Map<string, { median: number; p95: number }>> {
  const [cwd, home] = [join(root, `${rows}/work`), join(root, `${rows}/home`)];
  for (const folder of [cwd, join(home, ".handloom")]) mkdirSync(folder, { recursive: true });
  writeFileSync(join(home, ".handloom/config.toml"), `[kv]\nmax_keys_per_agent = ${rows + 2 * RUNS}\n`);
  const env = { PATH: process.env.PATH, HOME: home };
  execFileSync("git", ["init", "-q", "-b", "main"], { cwd, env });
  const runtime = await openRuntime({ cwd, env });
  await fill(runtime, rows);
  const results = new Map<string, { median: number; p95: number }>();
  for (const [name, work] of Object.entries(casesFor(runtime, rows))) {
    const times: number[] = [];
    for (let run = 0; run < RUNS; run++) {
      const start = performance.now();
      await work(run);
      times.push(performance.now() - start);
    }
    times.sort((a, b) => a - b);
    results.set(name, { median: times[RUNS * 0.5] ?? Number.NaN, p95: times[RUNS * 0.95] ?? Number.NaN });
  }
  await runtime.close();
  return results;
}

const root = realpathSync(mkdtempSync(join(tmpdir(), "handloom-bench-")));
try {
  const small = await measure(root, SMALL);
  console.log(`${LARGE} facts and ${LARGE} keys: median, 95th percentile, and the median against ${SMALL} of each`);
  for (const [name, { median, p95 }] of await measure(root, LARGE)) {
    const ratio = median / (small.get(name)?.median ?? Number.NaN);
    const figures = `${median.toFixed(2)} ms  ${p95.toFixed(2)} ms  ${ratio.toFixed(1)}x`;
    console.log(`  ${name.padEnd(44)} ${figures}${median < TARGET_MS ? "" : `  over ${TARGET_MS} ms`}`);
  }
} finally {
  rmSync(root, { recursive: true, force: true });
}
