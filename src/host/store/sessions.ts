import type { Message, Trace, TurnTrace } from "../../core/index.js";
import type { FoundSession, SessionInfo, SessionSearch } from "./session-info.js";
import { change, type Sqlite } from "./sqlite.js";

/** The call that started a subagent. */
export interface Parent {
  session: string;
  call: string;
}

/** A subagent's session is never found or listed. */
export interface Sessions {
  create(session: Omit<SessionInfo, "updatedAt" | "forkedFrom"> & { parent?: Parent }): Promise<void>;
  /** Copies a session under a new id: all of it, or what came before one of its prompts. False if that is nothing. */
  fork(from: string, id: string, beforePrompt?: number): Promise<boolean>;
  /** An empty name gives it its first title again. */
  rename(id: string, name: string): Promise<void>;
  append(id: string, message: Message, trace?: Trace): Promise<void>;
  /** Makes `messages` the whole history from here on. `trace` belongs to the last of them. */
  replace(id: string, messages: readonly Message[], trace?: Trace): Promise<void>;
  /** Adds the end to the trace of the newest turn, unless that has one. */
  endTurn(id: string, end: TurnTrace["end"]): Promise<void>;
  /** Adds the paths that it changed to the trace of the newest turn. */
  noteChanged(id: string, paths: string[]): Promise<void>;
  load(id: string): Promise<Message[]>;
  /** The sessions that have this name, in any letter case, or an id that starts so. From any workspace, newest first. */
  find(nameOrPrefix: string): Promise<SessionInfo[]>;
  /** The one with the newest message first, whatever the clock said. */
  list(workspace: string, limit: number): Promise<SessionInfo[]>;
  /** Newest first. */
  search(search: SessionSearch): Promise<FoundSession[]>;
}

const INFO = `SELECT json_patch('{}', json_object('id', id, 'workspace', workspace, 'title', coalesce(name, title),
  'updatedAt', updated_at, 'name', name, 'forkedFrom', forked_from)) AS info FROM sessions WHERE parent IS NULL`;
const WITHIN = "(?1 IS NULL OR workspace = ?1 OR instr(workspace, rtrim(?1, '/') || '/') = 1)";
const NEWEST_TURN = "(SELECT max(id) FROM messages WHERE session = ? AND trace ->> 'pid' IS NOT NULL)";

const NEWEST_FIRST =
  "ORDER BY (SELECT max(id) FROM messages WHERE session = sessions.id AND epoch = sessions.epoch) DESC, rowid DESC";

const TOUCH_EVERY_MS = 1000;

function select(db: Sqlite, condition: string, value: string | null, limit = -1): SessionInfo[] {
  const rows = db.all<{ info: string }>(`${INFO} AND ${condition} ${NEWEST_FIRST} LIMIT ?2`, value, limit);
  return rows.map(({ info }) => JSON.parse(info));
}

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
    await db.write(() => {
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
    if (!isMidTurn || !isFresh) return write(id, [message], 0, trace);
    const db = await open();
    await db.whenFree(() => insert(db, id, message, Date.now(), trace));
  }

  return {
    async create({ id, workspace, title, name, parent }) {
      const sql = `INSERT OR IGNORE INTO sessions (id, workspace, title, name, updated_at, parent, parent_call)
        VALUES (?, ?, ?, ?, ?, ?, ?)`;
      const [session, call] = [parent?.session ?? null, parent?.call ?? null];
      await change(open, sql, id, workspace, title, name || null, Date.now(), session, call);
    },
    fork: async (from, id, before) => (await import("./session-fork.js")).forkSession(await open(), from, id, before),
    rename: async (id, name) => change(open, "UPDATE sessions SET name = ? WHERE id = ?", name || null, id),
    append,
    replace: (id, messages, trace) => write(id, messages, 1, trace),
    async endTurn(id, end) {
      const sql = `UPDATE messages SET trace = json_insert(trace, '$.end', json(?)) WHERE id = ${NEWEST_TURN}`;
      await change(open, sql, JSON.stringify(end), id);
    },
    async noteChanged(id, paths) {
      const [db, { index }] = [await open(), await import("./session-search.js")];
      const sql = `UPDATE messages SET trace = json_insert(trace, '$.paths', json(?)) WHERE id = ${NEWEST_TURN} RETURNING id`;
      await db.write(() => {
        const prompt = db.get<{ id: number }>(sql, JSON.stringify(paths), id);
        if (prompt) index(db, prompt.id, prompt.id);
      });
    },
    async load(id) {
      const sql = `SELECT body FROM messages WHERE session = ?
        AND epoch = (SELECT epoch FROM sessions WHERE id = ?) ORDER BY id`;
      return (await open()).all<{ body: string }>(sql, id, id).map(({ body }) => JSON.parse(body));
    },
    find: async (wanted) => select(await open(), "(instr(id, ?1) = 1 OR name = ?1 COLLATE NOCASE)", wanted),
    list: async (workspace, limit) => select(await open(), "workspace = ?1", workspace, limit),
    async search({ within, query = "", limit }) {
      const db = await open();
      if (!query.trim()) return select(db, WITHIN, within ?? null, limit);
      return (await import("./session-search.js")).matching(db, select(db, WITHIN, within ?? null), query, limit);
    },
  };
}
