import type { Message, Trace, TurnTrace } from "../../core/index.js";
import type { Sqlite } from "./sqlite.js";

export interface SessionInfo {
  id: string;
  workspace: string;
  /** The start of its first prompt. */
  title: string;
  updatedAt: number;
}

/** The call that started a subagent. */
export interface Parent {
  session: string;
  call: string;
}

/** A subagent's session is never found or listed. */
export interface Sessions {
  create(session: Omit<SessionInfo, "updatedAt"> & { parent?: Parent }): Promise<void>;
  append(id: string, message: Message, trace?: Trace): Promise<void>;
  /** Makes `messages` the whole history from here on. `trace` belongs to the last of them. */
  replace(id: string, messages: readonly Message[], trace?: Trace): Promise<void>;
  /** Adds the end to the trace of the newest turn, unless that has one. */
  endTurn(id: string, end: TurnTrace["end"]): Promise<void>;
  load(id: string): Promise<Message[]>;
  /** The sessions whose id starts with `prefix`, in any workspace. */
  find(prefix: string): Promise<SessionInfo[]>;
  /** The one with the newest message first, whatever the clock said. */
  list(workspace: string, limit: number): Promise<SessionInfo[]>;
}

const INFO = "SELECT id, workspace, title, updated_at AS updatedAt FROM sessions WHERE parent IS NULL";

const NEWEST_FIRST =
  "ORDER BY (SELECT max(id) FROM messages WHERE session = sessions.id AND epoch = sessions.epoch) DESC, rowid DESC";

const TOUCH_EVERY_MS = 1000;

function insert(db: Sqlite, id: string, message: Message, at: number, trace?: Trace): void {
  const sql = `INSERT INTO messages (session, epoch, body, trace, created_at)
    SELECT id, epoch, ?, ?, ? FROM sessions WHERE id = ?`;
  db.run(sql, JSON.stringify(message), trace ? JSON.stringify(trace) : null, at, id);
}

export function createSessions(open: () => Promise<Sqlite>): Sessions {
  let touched: { id: string; at: number } | undefined;

  async function write(id: string, messages: readonly Message[], epochStep: 0 | 1, trace?: Trace): Promise<void> {
    const db = await open();
    const now = Date.now();
    db.transaction(() => {
      db.run("UPDATE sessions SET updated_at = ?, epoch = epoch + ? WHERE id = ?", now, epochStep, id);
      for (const [index, message] of messages.entries())
        insert(db, id, message, now, index === messages.length - 1 ? trace : undefined);
    });
    touched = { id, at: now };
  }

  /** Within a quick run of calls the session's own time may lag, which spares each message most of its writing. */
  async function append(id: string, message: Message, trace?: Trace): Promise<void> {
    const isMidTurn = message.role === "tool" || (message.role === "assistant" && message.calls.length > 0);
    const isFresh = touched?.id === id && Date.now() - touched.at < TOUCH_EVERY_MS;
    if (isMidTurn && isFresh) insert(await open(), id, message, Date.now(), trace);
    else await write(id, [message], 0, trace);
  }

  return {
    async create({ id, workspace, title, parent }) {
      const sql = `INSERT OR IGNORE INTO sessions (id, workspace, title, updated_at, parent, parent_call)
        VALUES (?, ?, ?, ?, ?, ?)`;
      (await open()).run(sql, id, workspace, title, Date.now(), parent?.session ?? null, parent?.call ?? null);
    },
    append,
    replace: (id, messages, trace) => write(id, messages, 1, trace),
    async endTurn(id, end) {
      const sql = `UPDATE messages SET trace = json_insert(trace, '$.end', json(?))
        WHERE id = (SELECT max(id) FROM messages WHERE session = ? AND trace ->> 'pid' IS NOT NULL)`;
      (await open()).run(sql, JSON.stringify(end), id);
    },
    async load(id) {
      const sql = `SELECT body FROM messages WHERE session = ?
        AND epoch = (SELECT epoch FROM sessions WHERE id = ?) ORDER BY id`;
      return (await open()).all<{ body: string }>(sql, id, id).map(({ body }) => JSON.parse(body));
    },
    find: async (prefix) => (await open()).all(`${INFO} AND instr(id, ?) = 1`, prefix),
    list: async (workspace, limit) =>
      (await open()).all(`${INFO} AND workspace = ? ${NEWEST_FIRST} LIMIT ?`, workspace, limit),
  };
}
