import type { Sqlite } from "./sqlite.js";
import { readTally, tallyWrite } from "./tally.js";

export interface KvEntry {
  key: string;
  value: string;
  updatedAt: number;
  expiresAt: number | null;
}

export interface Write {
  key: string;
  value: string;
  ttlMs?: number;
  onlyIfAbsent: boolean;
  maxKeys: number;
}

/** One agent's keys. An expired key is absent at once, whenever its row goes. */
export interface Kv {
  get(key: string): Promise<KvEntry | undefined>;
  /** Tests and writes in one step, across processes. */
  set(write: Write): Promise<"stored" | "taken" | "full">;
  delete(key: string): Promise<void>;
  /** In the order of their keys, from the first one past `after`. */
  list(range: { prefix: string; after: string; limit: number }): Promise<KvEntry[]>;
  /** Deletes the rows of expired keys. */
  sweep(): Promise<void>;
  /** Changes with every write, from any process. */
  revision(): Promise<number>;
  /** By the clock that expires the keys, which may not be this machine's. */
  isPast(time: number): Promise<boolean>;
}

const LIVE = `SELECT key, value, updated_at AS updatedAt, expires_at AS expiresAt FROM kv
  WHERE agent = ? AND (expires_at IS NULL OR expires_at > ?)`;

export const decode = (row: KvEntry): KvEntry => ({ ...row, value: JSON.parse(row.value) });

export function createKv(open: () => Promise<Sqlite>, agent: string): Kv {
  function remove(db: Sqlite, condition: string, parameter: string | number): void {
    const removed = db.run(`DELETE FROM kv WHERE agent = ? AND ${condition}`, agent, parameter);
    if (removed > 0) tallyWrite(db, "kv", agent, -removed);
  }

  function hasRoom(db: Sqlite, maxKeys: number, now: number): boolean {
    const isFull = (): boolean => readTally(db, "kv", agent).count >= maxKeys;
    if (!isFull()) return true;
    remove(db, "expires_at <= ?", now);
    return !isFull();
  }

  return {
    async get(key) {
      const row = (await open()).get<KvEntry>(`${LIVE} AND key = ?`, agent, Date.now(), key);
      return row && decode(row);
    },
    async set({ key, value, ttlMs, onlyIfAbsent, maxKeys }) {
      const db = await open();
      return db.write(() => {
        // Read under the lock: the wait for it must not count against the TTL.
        const now = Date.now();
        const isLive = db.get(`${LIVE} AND key = ?`, agent, now, key) !== undefined;
        if (isLive && onlyIfAbsent) return "taken";
        if (!isLive && !hasRoom(db, maxKeys, now)) return "full";
        remove(db, "key = ?", key);
        const expiresAt = ttlMs === undefined ? null : now + ttlMs;
        db.run("INSERT INTO kv VALUES (?, ?, ?, ?, ?)", agent, key, now, expiresAt, JSON.stringify(value));
        tallyWrite(db, "kv", agent, 1);
        return "stored";
      });
    },
    async delete(key) {
      const db = await open();
      await db.write(() => remove(db, "key = ?", key));
    },
    async list({ prefix, after, limit }) {
      // No UTF-8 text holds the byte FF, so the prefix and that byte come after every key that has the prefix.
      const sql = `${LIVE} AND key >= max(?3, ?4) AND key != ?4 AND key < ?3 || x'FF' ORDER BY key LIMIT ?5`;
      return (await open()).all<KvEntry>(sql, agent, Date.now(), prefix, after, limit).map(decode);
    },
    async sweep() {
      const db = await open();
      await db.write(() => remove(db, "expires_at <= ?", Date.now()));
    },
    revision: async () => readTally(await open(), "kv", agent).revision,
    isPast: async (time) => time <= Date.now(),
  };
}
