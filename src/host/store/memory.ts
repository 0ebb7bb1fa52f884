import type { Sqlite } from "./sqlite.js";
import { readTally, type Tally, tallyWrite } from "./tally.js";

export interface Fact {
  /** A later save has a higher id, also when it replaces a value. */
  id: number;
  key: string;
  value: string;
  /** The session that saved it. */
  session: string;
  createdAt: number;
  updatedAt: number;
}

/** One project's facts. Lists come newest first. */
export interface Memory {
  /** Saving the value that a key already has changes nothing. */
  save(fact: Pick<Fact, "key" | "value" | "session">): Promise<void>;
  /** False if there was no such key. */
  delete(key: string): Promise<boolean>;
  get(key: string): Promise<Fact | undefined>;
  list(limit: number, offset?: number): Promise<Fact[]>;
  /** The facts whose key or value holds `text`, in any letter case. */
  search(text: string, limit: number): Promise<Fact[]>;
  tally(): Promise<Tally>;
}

const COLUMNS = "id, key, value, session, created_at AS createdAt, updated_at AS updatedAt";
const SELECT = `SELECT ${COLUMNS} FROM memory WHERE project = ?`;
const SCAN = `${SELECT} AND instr(folded, ?) ORDER BY id DESC LIMIT ?`;
const LOOK_UP = `SELECT ${COLUMNS} FROM memory_text CROSS JOIN memory ON id = memory_text.rowid
  WHERE project = ? AND memory_text MATCH ? ORDER BY memory_text.rowid DESC LIMIT ?`;

/** The index holds every project's facts, so a project with fewer than this is quicker to read whole. */
const MIN_FACTS_FOR_INDEX = 500;
const TRIGRAM = /.{3}/su;

/** SQLite's own folding stops at ASCII. Upper case makes one letter of σ and ς, which lower case does not. */
const fold = (text: string): string => text.toUpperCase().normalize();

export function createMemory(open: () => Promise<Sqlite>, project: string): Memory {
  const find = (db: Sqlite, key: string): Fact | undefined => db.get(`${SELECT} AND key = ?`, project, key);
  const remove = (db: Sqlite, key: string): number =>
    db.run("DELETE FROM memory WHERE project = ? AND key = ?", project, key);

  return {
    async save({ key, value, session }) {
      const db = await open();
      db.transaction(() => {
        const old = find(db, key);
        if (old?.value === value) return;
        if (old) remove(db, key);
        const now = Date.now();
        const sql = "INSERT INTO memory VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)";
        db.run(sql, project, key, value, session, old?.createdAt ?? now, now, fold(`${key}\n${value}`));
        tallyWrite(db, "memory", project, old ? 0 : 1);
      });
    },
    async delete(key) {
      const db = await open();
      return db.transaction(() => {
        const existed = remove(db, key) > 0;
        if (existed) tallyWrite(db, "memory", project, -1);
        return existed;
      });
    },
    async search(text, limit) {
      const db = await open();
      const folded = fold(text);
      if (!TRIGRAM.test(folded) || readTally(db, "memory", project).count < MIN_FACTS_FOR_INDEX) {
        return db.all(SCAN, project, folded, limit);
      }
      return db.all(LOOK_UP, project, `"${folded.replaceAll('"', '""')}"`, limit);
    },
    get: async (key) => find(await open(), key),
    list: async (limit, offset = 0) =>
      (await open()).all(`${SELECT} ORDER BY id DESC LIMIT ? OFFSET ?`, project, limit, offset),
    tally: async () => readTally(await open(), "memory", project),
  };
}
