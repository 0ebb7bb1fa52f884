import type { Waiters } from "../waiting.js";
import { createRunQueue, type RunQueue } from "./queue.js";
import { createRunRecords, type RunRecords } from "./records.js";
import { createScheduleStore, type ScheduleStore } from "./schedules.js";

export interface RunStore {
  queue: RunQueue;
  records: RunRecords;
  schedules: ScheduleStore;
  close(): Promise<void>;
}

/** In a shared database each project has its own runs. The home folder holds those of every folder. */
export async function openRunStore(
  home: string,
  shared?: { url: URL; project: string },
  waiters?: Waiters,
): Promise<RunStore> {
  const db = shared
    ? (await import("./postgres.js")).openSharedRuns(shared.url, shared.project)
    : await (await import("./sqlite.js")).openLocalRuns(home, waiters);
  return {
    queue: createRunQueue(db),
    records: createRunRecords(db),
    schedules: createScheduleStore(db),
    close: db.close,
  };
}
