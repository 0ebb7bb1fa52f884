import type { Message } from "../../core/message.js";
import type { Trace, TurnTrace } from "../../core/trace.js";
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
  /** Newest first. */
  list(workspace: string, limit: number): Promise<SessionInfo[]>;
}

const INFO = "SELECT id, workspace, title, updated_at AS updatedAt FROM sessions WHERE parent IS NULL";

export function createSessions(open: () => Promise<Sqlite>): Sessions {
  async function write(id: string, messages: readonly Message[], epochStep: 0 | 1, trace?: Trace): Promise<void> {
    const db = await open();
    db.transaction(() => {
      const now = Date.now();
      db.run("UPDATE sessions SET updated_at = ?, epoch = epoch + ? WHERE id = ?", now, epochStep, id);
      for (const [index, message] of messages.entries()) {
        const sql = `INSERT INTO messages (session, epoch, body, trace, created_at)
          SELECT id, epoch, ?, ?, ? FROM sessions WHERE id = ?`;
        const ownTrace = trace && index === messages.length - 1 ? JSON.stringify(trace) : null;
        db.run(sql, JSON.stringify(message), ownTrace, now, id);
      }
    });
  }

  return {
    async create({ id, workspace, title, parent }) {
      const sql = `INSERT OR IGNORE INTO sessions (id, workspace, title, updated_at, parent, parent_call)
        VALUES (?, ?, ?, ?, ?, ?)`;
      (await open()).run(sql, id, workspace, title, Date.now(), parent?.session ?? null, parent?.call ?? null);
    },
    append: (id, message, trace) => write(id, [message], 0, trace),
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
      (await open()).all(`${INFO} AND workspace = ? ORDER BY updated_at DESC LIMIT ?`, workspace, limit),
  };
}
