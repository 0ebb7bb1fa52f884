// Runs outside the sandbox for as long as one job lives.

import { execFile } from "node:child_process";
import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual, promisify } from "node:util";
import { deserialize } from "node:v8";
import { attempt, messageOf } from "../../../core/index.js";
import { type Mender, putBack } from "../../git/put-back.js";
import { survey } from "../../git/survey.js";
import { endTree, isAlive, watchMark } from "../../processes/tree.js";
import { putBackList, runFiles } from "../job-files.js";
import { setAside } from "./created.js";
import { createdBy, type GuardOrders, pendingReason, textOf } from "./job-guard.js";

const EVERY_MS = 250;
/** An install may set a hook's path once, and should finish. One that keeps at it would win between two looks. */
const MOST_PUT_BACKS = 3;

const {
  mark,
  folder,
  home,
  workspace,
  git = "git",
  ...orders
}: GuardOrders = deserialize(readFileSync(process.argv[2] ?? ""));
const files = runFiles(folder, mark);
const mender: Mender = {
  home,
  workspace,
  show: (path) => relative(workspace[0] ?? "/", path),
  git: async (args) => (await promisify(execFile)(git, args, { maxBuffer: Infinity })).stdout,
};
let [baseline, putBacks] = [orders.baseline, 0];

async function stop(reason: string): Promise<void> {
  // The job may have filled the disk.
  attempt(() => writeFileSync(files.stopped, reason));
  await endTree(mark);
}

async function checkPaths(): Promise<void> {
  const reason = pendingReason(files);
  if (!reason) return;
  await stop(reason);
  for (const path of createdBy(files)) setAside(path);
}

async function checkGit(): Promise<void> {
  const sparer = attempt(() => readFileSync(files.spared, "utf8"));
  if (sparer !== undefined && !isAlive(Number(sparer))) rmSync(files.spared, { force: true });
  const now = survey(workspace);
  const names = sparer !== undefined || isDeepStrictEqual(now, baseline) ? [] : await putBack(baseline, mender);
  if (names.length === 0) {
    // Only the hook folders that were there at its start are read-only to the job.
    baseline = sparer === undefined ? { ...now, hookFolders: baseline.hookFolders } : now;
    return;
  }
  const note = `[Put back, because git would run a program outside the sandbox: ${names.join(", ")}.]\n`;
  attempt(() => appendFileSync(files.stderr, note));
  attempt(() => appendFileSync(putBackList(folder), textOf(names), { mode: 0o600 }));
  // It may have been the user who wrote.
  const changed = [...now.configs].filter(([path, bytes]) => !baseline.configs.get(path)?.equals(bytes));
  attempt(() =>
    appendFileSync(files.refused, textOf(changed.map(([path, bytes]) => `# ${path}\n${bytes}`)), { mode: 0o600 }),
  );
  if (++putBacks === MOST_PUT_BACKS) await stop(`a job may not keep changing ${names.join(", ")}`);
}

async function guard(): Promise<void> {
  const hasProcess = watchMark(mark);
  // One more look follows the job's end.
  for (let isOver = false; !isOver; ) {
    isOver = !hasProcess();
    for (const check of [checkPaths, checkGit])
      await check().catch((error) => stop(`its guard failed: ${messageOf(error)}`));
    if (!isOver) await sleep(EVERY_MS);
  }
  for (const path of [files.absent, files.orders, files.spared]) rmSync(path, { force: true });
}

void guard();
