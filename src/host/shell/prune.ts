import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { DAY, HOUR } from "../../core/index.js";
import type { Settings } from "../../settings/settings.js";
import { liveMarks } from "../processes/tree.js";
import { readRecord } from "./jobs.js";

const MAX_AGE_MS = 7 * DAY;
const MAX_BYTES = 1e9;

/** All the files of one command. */
interface Run {
  paths: string[];
  bytes: number;
  changedAt: number;
}

/** Keeps running jobs, the last hour's, and as many of the last week's as fit. Other commands' files get an hour. */
export function pruneJobs({ home }: Settings): void {
  const runs = findRuns(join(home, "jobs"));
  if (runs.size === 0) return;
  for (const mark of liveMarks()) runs.delete(mark);
  let bytes = 0;
  for (const run of [...runs.values()].sort((a, b) => b.changedAt - a.changedAt)) {
    bytes += run.bytes;
    const age = Date.now() - run.changedAt;
    const isJob = run.paths.some((path) => path.endsWith(".json"));
    if (age < (bytes > MAX_BYTES || !isJob ? HOUR : MAX_AGE_MS)) continue;
    for (const path of run.paths) rmSync(path, { force: true });
  }
}

function findRuns(root: string): Map<string, Run> {
  const runs = new Map<string, Run>();
  for (const name of existsSync(root) ? readdirSync(root, { recursive: true, encoding: "utf8" }) : []) {
    const path = join(root, name);
    const mark = name.endsWith(".json") ? readRecord(path)?.mark : /\/(\w+)\.\w+$/.exec(name)?.[1];
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!mark || !stats) continue;
    const { paths = [], bytes = 0, changedAt = 0 } = runs.get(mark) ?? {};
    runs.set(mark, {
      paths: [...paths, path],
      bytes: bytes + stats.size,
      changedAt: Math.max(changedAt, stats.mtimeMs),
    });
  }
  return runs;
}
