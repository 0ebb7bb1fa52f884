// The checkpoints that no call asks for: those that find what came with no event, and what jobs have changed.
import { race } from "../../core/index.js";
import { untilFree } from "./archive.js";
import { callsIn, closeAbandonedWrites, mayChangeAnything } from "./calls.js";
import { type Checkpoints, JOBS_POLL_MS } from "./checkpoints.js";
import type { ArchiveConnection, OpenArchive } from "./connection.js";

export interface Upkeep {
  /** Looks at every file in the background, so that the next command need not wait for that. */
  prepare(): void;
  /** For a turn's end: files what its jobs have changed, and soon what came with no event. */
  settle(): Promise<void>;
  followJobs(): void;
  /** Brings the record up to date, and keeps it so while `work` reads it, or changes files that are nobody's work. */
  settled<T>(work: (archive: OpenArchive) => T | Promise<T>, changesFiles?: boolean): Promise<T>;
  close(): Promise<void>;
}

const SETTLE_AFTER_MS = 100;
/** Enough for the largest tree. What this audit misses, the next process takes for the user's own work. */
const LAST_AUDIT_MS = 30_000;
/** A failure in the background is left for the next call to meet, which has someone to tell. */
const ignore = (): void => {};

export function createUpkeep({ use, current }: ArchiveConnection): Upkeep {
  let auditTimer: NodeJS.Timeout | undefined;
  let jobTimer: NodeJS.Timeout | undefined;

  /** As soon as a job is over, so that the user's later work is not taken for its. */
  async function fileEndedJobs({ db, scope, checkpoints }: OpenArchive): Promise<void> {
    if (await checkpoints.hasEndedCalls()) await checkpoints.exclusively((take) => take({ isIdle: true }));
    if (callsIn(db, scope.workspace).some(({ kind }) => kind === "job")) return;
    clearInterval(jobTimer);
    jobTimer = undefined;
  }

  function inBackground(work: (archive: OpenArchive) => Promise<void>): Promise<void> {
    return use((archive) => work(archive).catch(ignore)).catch(ignore);
  }

  function auditIn(delayMs: number, isWanted: (checkpoints: Checkpoints) => boolean): void {
    async function audit({ checkpoints }: OpenArchive): Promise<void> {
      if (isWanted(checkpoints)) await checkpoints.exclusively((take) => take({ isThorough: true, isIdle: true }));
    }
    clearTimeout(auditTimer);
    auditTimer = setTimeout(inBackground, delayMs, audit).unref();
  }

  const settled: Upkeep["settled"] = (work, changesFiles) =>
    use(async (archive) => {
      const { db, contents, scope, checkpoints } = archive;
      const isShared = (): boolean => callsIn(db, scope.workspace).some(mayChangeAnything);
      if (changesFiles) await untilFree(db);
      await closeAbandonedWrites(db, contents);
      if (!changesFiles && !isShared() && !checkpoints.isUnaudited()) return work(archive);
      return checkpoints.exclusively(async (take) => {
        if (isShared() || checkpoints.isUnaudited()) await take({ isThorough: true });
        try {
          return await work(archive);
        } finally {
          if (changesFiles && isShared()) await take({ isDisowned: true });
        }
      });
    });

  return {
    prepare: () => auditIn(0, (checkpoints) => checkpoints.isUnaudited() || checkpoints.auditDueIn() === 0),
    async settle() {
      if (jobTimer) await inBackground(fileEndedJobs);
      const checkpoints = (await current())?.checkpoints;
      if (checkpoints?.isUnaudited()) auditIn(SETTLE_AFTER_MS + checkpoints.auditDueIn(), checkpoints.isUnaudited);
    },
    followJobs() {
      jobTimer ??= setInterval(inBackground, JOBS_POLL_MS, fileEndedJobs).unref();
    },
    settled,
    async close() {
      clearTimeout(auditTimer);
      clearInterval(jobTimer);
      jobTimer = undefined;
      const isUnaudited = (await current())?.checkpoints.isUnaudited();
      if (isUnaudited) await race(settled(ignore).catch(ignore), { late: LAST_AUDIT_MS });
    },
  };
}
