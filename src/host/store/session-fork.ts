import type { Sqlite } from "./sqlite.js";

/** The reminders that were written for a prompt stand before it, and go with it. */
const LAST_BEFORE = `SELECT id, epoch FROM messages
  WHERE session = ?1 AND id < ?2 AND epoch = (SELECT epoch FROM messages WHERE id = ?2)
    AND (body ->> 'injected' IS NULL OR body ->> 'lasting' OR body ->> 'text' LIKE '<summary%')
  ORDER BY id DESC LIMIT 1`;
const LAST = `SELECT (SELECT max(id) FROM messages WHERE session = ?1) AS id, epoch FROM sessions WHERE id = ?1`;

const SESSION = `INSERT INTO sessions (id, workspace, title, epoch, updated_at, forked_from)
  SELECT ?2, workspace, coalesce(name, title), ?3, ?4, id FROM sessions WHERE id = ?1`;
const MESSAGES = `INSERT INTO messages (session, epoch, body, trace, created_at)
  SELECT ?2, epoch, body, trace, created_at FROM messages WHERE session = ?1 AND id <= ?3 ORDER BY id`;
const ALL_RECORDS = `INSERT OR IGNORE INTO records SELECT kind, ?2, key, value FROM records
  WHERE kind IN ('session', 'ledger', 'plan', 'reminder') AND scope = ?1`;
/** Without all that says what the model has seen or been told, which may have come after the cut. */
const LASTING_RECORDS = `INSERT OR IGNORE INTO records SELECT kind, ?2, key, json_remove(value, '$.told') FROM records
  WHERE kind = 'session' AND scope = ?1 AND key IN ('preamble', 'usage', 'planning')`;

/** Earlier epochs are copied too, so that the copy can itself go back past a compaction. */
export function forkSession(db: Sqlite, from: string, id: string, before?: number): Promise<boolean> {
  type Row = { id: number | null; epoch: number };
  return db.write(() => {
    const last = before === undefined ? db.get<Row>(LAST, from) : db.get<Row>(LAST_BEFORE, from, before);
    if (!last?.id) return false;
    db.run(SESSION, from, id, last.epoch, Date.now());
    db.run(MESSAGES, from, id, last.id);
    db.run(before === undefined ? ALL_RECORDS : LASTING_RECORDS, from, id);
    return true;
  });
}
