// What undo's checkpoints cost, against `git status` on the same tree. A command takes two: before and after.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createPaths } from "../src/host/files/paths.js";
import { createUndo, type Undo } from "../src/host/undo/undo.js";
import { loadSettings } from "../src/runtime/features.js";

type Pair = [before: number, after: number];

const RUNS = 7;
const envOf = (cwd: string) => ({ PATH: process.env.PATH, HOME: join(cwd, "../home") });
const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

async function open(cwd: string): Promise<Undo> {
  const settings = await loadSettings({ cwd, env: envOf(cwd) });
  return createUndo(settings, createPaths(settings));
}

function plant(cwd: string, files: number): void {
  for (let index = 0; index < files; index++) {
    const folder = join(cwd, `package-${Math.floor(index / 1000)}`, `module-${Math.floor(index / 50)}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `file-${index}.ts`), `export const value = ${index};\n`.repeat(30));
  }
  writeFileSync(join(cwd, ".gitignore"), "node_modules/\n*.log\n");
  const commit = "git -c gc.auto=0 -c user.name=Bench -c user.email=bench@example.invalid commit -qm first";
  execFileSync("sh", ["-c", `git init -q -b main && git add -A && ${commit}`], { cwd, env: envOf(cwd) });
}

async function timeTurn(undo: Undo, cwd: string): Promise<Pair> {
  const id = randomUUID();
  const turn = { id, session: "bench", title: "bench", signal: new AbortController().signal, emit: console.log };
  const start = performance.now();
  const middle = await undo.watch(turn, async () => {
    writeFileSync(join(cwd, `${id}.txt`), id);
    return performance.now();
  });
  return [middle - start, performance.now() - middle];
}

function timeGit(cwd: string): number {
  const start = performance.now();
  execFileSync("git", ["status", "--porcelain"], { cwd, env: envOf(cwd) });
  return performance.now() - start;
}

async function measure(root: string, files: number): Promise<void> {
  const cwd = join(root, String(files), "work");
  plant(cwd, files);
  // Git re-reads files that are as new as its index, which would flatter us.
  await sleep(1100);
  timeGit(cwd);
  const undo = await open(cwd);
  const first = [await timeTurn(undo, cwd)];
  const git: number[] = [];
  const later: Pair[] = [];
  const fresh: Pair[] = [];
  for (let run = 0; run < RUNS; run++) {
    git.push(timeGit(cwd));
    later.push(await timeTurn(undo, cwd));
    fresh.push(
      JSON.parse(execFileSync(process.execPath, [process.argv[1] ?? "", "--turn", cwd], { encoding: "utf8" })),
    );
  }
  await undo.close();

  const show = (ms: number): string => `${ms.toFixed(1)} ms (${(ms / median(git)).toFixed(2)}x)`;
  console.log(`${files} files: git status ${median(git).toFixed(1)} ms`);
  for (const [name, pairs] of Object.entries({ "first turn": first, "later turn": later, "new process": fresh })) {
    const [before, after] = [median(pairs.map((pair) => pair[0])), median(pairs.map((pair) => pair[1]))];
    console.log(`  ${name.padEnd(12)} before ${show(before)}, after ${show(after)}, both ${show(before + after)}`);
  }
}

const [flag, folder = ""] = process.argv.slice(2);
if (flag === "--turn") {
  const undo = await open(folder);
  console.log(JSON.stringify(await timeTurn(undo, folder)));
  await undo.close();
} else {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "handloom-bench-")));
  try {
    for (const files of [50, 50_000]) await measure(root, files);
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
