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
const GAP = "\x1f";

/**
 * A database's own folding stops at ASCII, or hangs on its locale.
 * Upper case makes one letter of σ and ς, which lower case does not.
 */
export const fold = (text: string): string => text.replaceAll(GAP, "").replaceAll("\0", "").toUpperCase().normalize();

/** The index finds nothing under three characters, so it also holds each text with gaps around its characters. */
const spaced = (text: string): string => ["", ...text, ""].join(GAP);

function phraseFor(folded: string): string {
  const text = [...folded].length < 3 ? spaced(folded) : folded;
  return `"${text.replaceAll('"', '""')}"`;
}

export function createMemory(open: () => Promise<Sqlite>, project: string): Memory {
  const find = (db: Sqlite, key: string): Fact | undefined => db.get(`${SELECT} AND key = ?`, project, key);

  function remove(db: Sqlite, { id }: Fact): void {
    db.run("DELETE FROM memory WHERE id = ?", id);
    db.run("DELETE FROM memory_text WHERE rowid = ?", id);
    tallyWrite(db, "memory", project, -1);
  }

  return {
    async save({ key, value, session }) {
      const db = await open();
      await db.write(() => {
        const old = find(db, key);
        if (old?.value === value) return;
        if (old) remove(db, old);
        const now = Date.now();
        const folded = fold(`${key}\n${value}`);
        const sql = "INSERT INTO memory VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)";
        db.run(sql, project, key, value, session, old?.createdAt ?? now, now, folded);
        db.run("INSERT INTO memory_text (rowid, text) VALUES (last_insert_rowid(), ?)", folded + spaced(folded));
        tallyWrite(db, "memory", project, 1);
      });
    },
    async delete(key) {
      const db = await open();
      return db.write(() => {
        const fact = find(db, key);
        if (fact) remove(db, fact);
        return fact !== undefined;
      });
    },
    async search(text, limit) {
      const db = await open();
      const folded = fold(text);
      if (!folded || readTally(db, "memory", project).count < MIN_FACTS_FOR_INDEX) {
        return db.all(SCAN, project, folded, limit);
      }
      return db.all(LOOK_UP, project, phraseFor(folded), limit);
    },
    get: async (key) => find(await open(), key),
    list: async (limit, offset = 0) =>
      (await open()).all(`${SELECT} ORDER BY id DESC LIMIT ? OFFSET ?`, project, limit, offset),
    tally: async () => readTally(await open(), "memory", project),
  };
}
