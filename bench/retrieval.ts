// How long a search of 100,000 passages takes, and what indexing an unchanged folder costs against the first time.
// It runs the real local model: `node scripts/prepare-test-model.mjs` fetches it.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { openCollection } from "../src/features/retrieval/collections.js";
import { chooseModel } from "../src/features/retrieval/embedders/choice.js";
import type { Runtime } from "../src/runtime/runtime.js";
import { openRuntime } from "../src/runtime/runtime.js";

const CACHE = resolve("node_modules/.cache/handloom-test-model/home");
const [PASSAGES, DIMENSIONS, VOCABULARY] = [100_000, 384, 50_000];

if (!existsSync(join(CACHE, "models/Xenova"))) throw new Error("Run node scripts/prepare-test-model.mjs first.");
const root = realpathSync(mkdtempSync(join(tmpdir(), "handloom-bench-")));
const [cwd, home] = [join(root, "work"), join(root, "home")];
const env = { PATH: process.env.PATH, HOME: root, HANDLOOM_HOME: home };

let seed = 1;
function random(): number {
  seed = (seed * 48271) % 0x7fffffff;
  return seed / 0x7fffffff;
}

/** As in real text, the nth most common word occurs about 1/n as often as the first. */
const words = (count: number): string =>
  Array.from({ length: count }, () => `w${Math.floor(VOCABULARY ** random())}`).join(" ");
const at = (share: number, times: number[]): number =>
  times.toSorted((a, b) => a - b)[Math.floor(times.length * share)] ?? Number.NaN;

async function timeCall(runtime: Runtime, tool: string, args: object): Promise<number> {
  const start = performance.now();
  const { ok, text } = await runtime.call(tool, args);
  if (!ok) throw new Error(text);
  return performance.now() - start;
}

function timeProcess(tool: string, args: object): number {
  const start = performance.now();
  execFileSync(process.execPath, [resolve("dist/handloom.cjs"), "call", tool, JSON.stringify(args)], { cwd, env });
  return performance.now() - start;
}

async function measureIndexing(runtime: Runtime, tool: string, args: object): Promise<void> {
  const first = await timeCall(runtime, tool, args);
  const show = (times: number[]): string =>
    `${at(0.5, times).toFixed(0)} ms (${((100 * at(0.5, times)) / first).toFixed(2)}%)`;
  const warm: number[] = [];
  for (let run = 0; run < 5; run++) warm.push(await timeCall(runtime, tool, args));
  const cold = warm.map(() => timeProcess(tool, args));
  console.log(`${tool}: first ${first.toFixed(0)} ms; unchanged ${show(warm)}, in a new process ${show(cold)}`);
}

/** The vectors are random, since the model would need most of an hour and a search costs the same for any. */
async function fill({ host }: Runtime): Promise<void> {
  const { index } = openCollection("large", host, new AbortController().signal);
  const model = chooseModel({}, host.settings);
  const vector = (): Float32Array =>
    new Float32Array(DIMENSIONS).map(() => (random() - 0.5) * Math.sqrt(12 / DIMENSIONS));
  for (let done = 0; done < PASSAGES; done += 1000) {
    const contents = Array.from({ length: 1000 }, (_, row) => ({
      name: `text:${done + row}`,
      stamp: "",
      document: { format: "text" as const, pages: [words(120)] },
    }));
    await index("put", contents);
    const entries = (await index("stillPending", await index("pending"))).map(({ hash }) => ({
      hash,
      vector: vector(),
    }));
    await index("save", model, entries);
  }
}

async function measureSearch(runtime: Runtime): Promise<void> {
  const question = (): object => ({ query: words(8), collection: "large" });
  const first = await timeCall(runtime, "embedding_search", question());
  const warm: number[] = [];
  for (let run = 0; run < 100; run++) warm.push(await timeCall(runtime, "embedding_search", question()));
  const cold = Array.from({ length: 5 }, () => timeProcess("embedding_search", question()));
  console.log("embedding_search, the whole call with the query's embedding:");
  const [least, median, high] = [0, 0.5, 0.95].map((share) => at(share, warm).toFixed(0));
  console.log(`  warm: fastest ${least} ms, median ${median} ms, 95th percentile ${high} ms`);
  console.log(`  first after a write: ${first.toFixed(0)} ms`);
  console.log(`  new process, which loads the model: median ${at(0.5, cold).toFixed(0)} ms`);
}

mkdirSync(home);
for (const name of ["engines", "models"]) symlinkSync(join(CACHE, name), join(home, name));
for (const folder of ["docs", "src"]) cpSync(folder, join(cwd, folder), { recursive: true });
const runtime = await openRuntime({ cwd, env });
try {
  await measureIndexing(runtime, "embedding_vectorize", {
    paths: ["docs", "src/core", "src/host/files"],
    collection: "project",
  });
  await measureIndexing(runtime, "search_local", { query: "sandbox", ranked: true });
  await fill(runtime);
  console.log((await runtime.call("embedding_search", {})).text);
  await measureSearch(runtime);
} finally {
  await runtime.close();
  rmSync(root, { recursive: true, force: true });
}
