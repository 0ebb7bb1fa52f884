import { MINUTE } from "../../../core/index.js";
import type { RunsDatabase } from "./database.js";
import { hasDied, newOwner } from "./owner.js";

export interface StoredSchedule {
  id: string;
  /** Null while it is paused. */
  nextAt: number | null;
  lastRun: string | null;
  /** How many firings found the one before unfinished. */
  skipped: number;
  body: string;
}

export interface ScheduleStore {
  add(id: string, nextAt: number, body: string): Promise<void>;
  list(dueBy?: number): Promise<StoredSchedule[]>;
  setNext(id: string, nextAt: number | null): Promise<void>;
  /** Moves a schedule past a firing, which started `run` or was skipped. False if another process was first. */
  advance(schedule: StoredSchedule, nextAt: number | null, run: string | undefined): Promise<boolean>;
  remove(id: string): Promise<void>;
  /** Says that this process is a worker, which holds for a minute. */
  checkIn(): Promise<void>;
  checkOut(): Promise<void>;
  countWorkers(): Promise<number>;
}

const ONE = "namespace = $1 AND id = $2";

export function createScheduleStore({ query }: RunsDatabase): ScheduleStore {
  const worker = newOwner();
  return {
    add: async (...values) => void (await query("INSERT INTO @schedules VALUES ($1, $2, $3, NULL, 0, $4)", ...values)),
    list(dueBy) {
      const all = `SELECT id, next_at AS "nextAt", last_run AS "lastRun", skipped, body FROM @schedules WHERE namespace = $1`;
      return dueBy === undefined ? query(`${all} ORDER BY id`) : query(`${all} AND next_at <= $2`, dueBy);
    },
    setNext: async (...values) => void (await query(`UPDATE @schedules SET next_at = $3 WHERE ${ONE}`, ...values)),
    async advance({ id, nextAt: was }, nextAt, run) {
      const sql = `UPDATE @schedules SET next_at = $4, last_run = COALESCE($5, last_run), skipped = skipped + $6
        WHERE ${ONE} AND next_at = $3 RETURNING id`;
      return (await query(sql, id, was, nextAt, run ?? null, run ? 0 : 1)).length > 0;
    },
    remove: async (id) => void (await query(`DELETE FROM @schedules WHERE ${ONE}`, id)),
    async checkIn() {
      await query("DELETE FROM @workers WHERE namespace = $1 AND seen_at < $2", Date.now() - MINUTE);
      await query(
        "INSERT INTO @workers VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET seen_at = $3",
        worker,
        Date.now(),
      );
    },
    checkOut: async () => void (await query(`DELETE FROM @workers WHERE ${ONE}`, worker)),
    async countWorkers() {
      const sql = "SELECT id FROM @workers WHERE namespace = $1 AND seen_at >= $2";
      return (await query<{ id: string }>(sql, Date.now() - MINUTE)).filter(({ id }) => !hasDied(id)).length;
    },
  };
}
