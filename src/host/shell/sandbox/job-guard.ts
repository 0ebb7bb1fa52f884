// A job outlasts the checks that follow a call, and may outlast Handloom. So it has a process that repeats them.

import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { serialize } from "node:v8";
import { attempt, workerFile } from "../../../core/index.js";
import { isWithin } from "../../files/paths.js";
import { entriesOf } from "../../files/regular.js";
import type { GitSurvey } from "../../git/survey.js";
import type { Reaper } from "../../processes/reaper.js";
import { type RunFiles, runFiles } from "../job-files.js";

export interface GuardOrders {
  mark: string;
  /** Of the jobs. */
  folder: string;
  home: string;
  workspace: string[];
  /** The path of a trusted git. */
  git?: string;
  /** From before the command started. */
  baseline: GitSurvey;
}

/** `absent` holds the protected paths that the job must not create. */
export function startGuard(orders: GuardOrders, absent: string[], reaper: Reaper): void {
  const files = runFiles(orders.folder, orders.mark);
  writeFileSync(files.absent, textOf(absent), { mode: 0o600 });
  writeFileSync(files.orders, serialize(orders), { mode: 0o600 });
  reaper.leave('exec "$@"', [process.execPath, fileURLToPath(workerFile("job-guard")), files.orders]);
}

/** The protected paths that the job's guard would now find. */
export const createdBy = ({ absent }: RunFiles): string[] => listIn(absent).filter((path) => existsSync(path));

/** Why the guard stops the job, also of one that has just ended by itself. */
export function pendingReason(files: RunFiles): string | undefined {
  const [path] = createdBy(files);
  return path && `a job may not create ${path}, which is now renamed`;
}

/** The guards of the jobs in this folder leave alone what `work` creates, of the `agreed` paths, or else all that it does. */
export async function withGuardsOff<T>(
  folder: string,
  agreed: string[] | undefined,
  work: () => Promise<T>,
): Promise<T> {
  const isAgreed = (path: string): boolean => agreed?.some((each) => isWithin(path, each)) ?? true;
  const guarded = entriesOf(folder).flatMap(({ name }) => /^(.*)\.absent$/.exec(name)?.[1] ?? []);
  const taken = guarded.map((mark) => runFiles(folder, mark)).map((files) => ({ files, paths: listIn(files.absent) }));
  for (const { files, paths } of taken) {
    attempt(() => writeFileSync(files.absent, textOf(paths.filter((path) => !isAgreed(path)))));
    if (!agreed) attempt(() => writeFileSync(files.spared, `${process.pid}`));
  }
  try {
    return await work();
  } finally {
    for (const { files, paths } of taken) {
      const stillAbsent = paths.filter((path) => isAgreed(path) && !existsSync(path));
      if (existsSync(files.absent)) attempt(() => appendFileSync(files.absent, textOf(stillAbsent)));
      if (!agreed) attempt(() => writeFileSync(files.spared, ""));
    }
  }
}

export const textOf = (lines: string[]): string => lines.map((line) => `${line}\n`).join("");

const listIn = (file: string): string[] => attempt(() => readFileSync(file, "utf8").match(/.+/g)) ?? [];
