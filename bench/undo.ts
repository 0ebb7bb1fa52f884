// What undo costs, against git on the same tree. Each figure is taken in a process of its own, as a user's would be.
import { execFileSync } from "node:child_process";
import { randomBytes, randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Turn } from "../src/core/index.js";
import { createPaths } from "../src/host/files/paths.js";
import { createUndo, type Undo } from "../src/host/undo/undo.js";
import { loadSettings } from "../src/runtime/features.js";

const RUNS = 5;
const ROUNDS = 50;
const homeOf = (cwd: string): string => join(cwd, "../home");
const envOf = (cwd: string) => ({ PATH: process.env.PATH, HOME: homeOf(cwd) });
const sh = (cwd: string, command: string): unknown => execFileSync("sh", ["-c", command], { cwd, env: envOf(cwd) });
const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
const newTurn = (): Turn => ({ id: randomUUID(), session: "", title: "", signal: AbortSignal.any([]), emit() {} });

async function time(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function rounds(undo: Undo, cwd: string, between = (): void => {}): Promise<number> {
  const [turn, times] = [newTurn(), [] as number[]];
  for (let round = 0; round < ROUNDS; round++) {
    between();
    times.push(await time(() => undo.watch(turn, async () => writeFileSync(join(cwd, `new-${round}`), turn.id))));
  }
  return median(times);
}

const nothing = (undo: Undo): Promise<number> => time(() => undo.watch(newTurn(), async () => {}));

/** Each gives one figure. */
const TRIALS: Record<string, (undo: Undo, cwd: string) => Promise<number>> = {
  first: nothing,
  async prepared(undo) {
    undo.prepare();
    await sleep(2000);
    return nothing(undo);
  },
  async cancelled(undo) {
    const due = performance.now() + 60;
    await undo.watch(newTurn(), () => sleep(60), { signal: AbortSignal.timeout(60) }).catch(() => {});
    return performance.now() - due;
  },
  round: (undo, cwd) => nothing(undo).then(() => rounds(undo, cwd)),
  async busy(undo, cwd) {
    const log = join(cwd, "server.log");
    writeFileSync(log, randomBytes(50e6));
    return rounds(undo, cwd, () => appendFileSync(log, "A request\n")).finally(() => rmSync(log));
  },
  async restore(undo, cwd) {
    await undo.watch(newTurn(), async () => sh(cwd, "rm -r package-[0-4]"));
    return time(undo.undo);
  },
  async stored(undo, cwd) {
    const lines = Array.from({ length: 20_000 }, () => randomBytes(25).toString("hex"));
    for (let turn = 0; turn <= 200; turn++) {
      lines[(turn * 7919) % lines.length] = `Line ${turn} is shorter`;
      await undo.watch(newTurn(), async () => writeFileSync(join(cwd, "large.txt"), lines.join("\n")));
    }
    await undo.close();
    return statSync(join(homeOf(cwd), ".handloom/undo/archive.db")).size / 1e6;
  },
};

function plant(cwd: string, files: number): void {
  for (let index = 0; index < files; index++) {
    const folder = join(cwd, `package-${Math.floor(index / 1000)}`, `module-${Math.floor(index / 20)}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `file-${index}.ts`), `export const value = ${index};\n`.repeat(30));
  }
  const commit = "git -c gc.auto=0 -c user.name=Bench -c user.email=bench@example.invalid commit -qm first";
  // Git reads again the files that are as new as its index, which would flatter us.
  sh(cwd, `git init -q -b main && git add -A && ${commit} && sleep 1.1 && git status`);
}

function trial(name: string, cwd: string, isSeen = false): number {
  if (!isSeen) rmSync(homeOf(cwd), { recursive: true, force: true });
  return Number(execFileSync(process.execPath, [process.argv[1] ?? "", name, cwd]));
}

async function compare(label: string, ours: () => number, cwd: string, command = "git status", setUp = ":") {
  const [mine, gits]: [number[], number[]] = [[], []];
  for (let run = 0; run < RUNS; run++) {
    sh(cwd, setUp);
    gits.push(await time(() => sh(cwd, command)));
    mine.push(ours());
  }
  const [ms, git] = [median(mine), median(gits)];
  console.log(`  ${label.padEnd(46)}${ms.toFixed(1).padStart(7)} ms, ${(ms / git).toFixed(2)} x ${command}`);
}

async function measure(root: string, files: number): Promise<void> {
  const cwd = join(root, String(files), "work");
  plant(cwd, files);
  console.log(`${files} files`);
  if (files === 20_000) await compare("first command, every object loose", () => trial("first", cwd), cwd);
  sh(cwd, "git gc -q");
  await compare("first command", () => trial("first", cwd), cwd);
  await compare("first command of a later process", () => trial("first", cwd, true), cwd);
  await compare("a round", () => trial("round", cwd, true), cwd);
  if (files === 50) console.log(`  200 one-line changes to 1 MB: ${trial("stored", cwd).toFixed(1)} MB stored`);
  if (files !== 20_000) return;
  await compare("first command, after the model has thought 2 s", () => trial("prepared", cwd), cwd);
  await compare("from a cancel of the first to its end", () => trial("cancelled", cwd), cwd);
  await compare("a round, beside a busy log of 50 MB", () => trial("busy", cwd, true), cwd);
  const restore = (): number => {
    // Git has just written these files, and they must be older than its index.
    sh(cwd, "sleep 1.1; git status");
    return trial("restore", cwd);
  };
  await compare("undo of 5,000 deletions", restore, cwd, "git checkout -q .", "rm -r package-[0-4]");
}

const [name, folder = ""] = process.argv.slice(2);
if (name) {
  const settings = await loadSettings({ cwd: folder, env: envOf(folder) });
  // The session's own store has loaded it by the time of a first command.
  await import("@photostructure/sqlite");
  const undo = createUndo(settings, createPaths(settings));
  console.log(await TRIALS[name]?.(undo, folder));
  await undo.close();
} else {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "handloom-bench-")));
  try {
    for (const files of [50, 20_000, 100_000]) await measure(root, files);
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
