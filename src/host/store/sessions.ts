import type { Message } from "../../core/message.js";
import type { Sqlite } from "./sqlite.js";

export interface SessionInfo {
  id: string;
  workspace: string;
  /** The start of its first prompt. */
  title: string;
  updatedAt: number;
}

export interface Sessions {
  create(session: Omit<SessionInfo, "updatedAt">): Promise<void>;
  append(id: string, message: Message): Promise<void>;
  /** Makes `messages` the whole history from here on. */
  replace(id: string, messages: readonly Message[]): Promise<void>;
  load(id: string): Promise<Message[]>;
  /** The sessions whose id starts with `prefix`, in any workspace. */
  find(prefix: string): Promise<SessionInfo[]>;
  /** Newest first. */
  list(workspace: string, limit: number): Promise<SessionInfo[]>;
}

const INFO = "SELECT id, workspace, title, updated_at AS updatedAt FROM sessions";

export function createSessions(open: () => Promise<Sqlite>): Sessions {
  async function write(id: string, messages: readonly Message[], epochStep: 0 | 1): Promise<void> {
    const db = await open();
    db.transaction(() => {
      const now = Date.now();
      db.run("UPDATE sessions SET updated_at = ?, epoch = epoch + ? WHERE id = ?", now, epochStep, id);
      for (const message of messages) {
        const sql =
          "INSERT INTO messages (session, epoch, body, created_at) SELECT id, epoch, ?, ? FROM sessions WHERE id = ?";
        db.run(sql, JSON.stringify(message), now, id);
      }
    });
  }

  return {
    async create({ id, workspace, title }) {
      const sql = "INSERT OR IGNORE INTO sessions (id, workspace, title, updated_at) VALUES (?, ?, ?, ?)";
      (await open()).run(sql, id, workspace, title, Date.now());
    },
    append: (id, message) => write(id, [message], 0),
    replace: (id, messages) => write(id, messages, 1),
    async load(id) {
      const sql = `SELECT body FROM messages WHERE session = ?
        AND epoch = (SELECT epoch FROM sessions WHERE id = ?) ORDER BY id`;
      return (await open()).all<{ body: string }>(sql, id, id).map(({ body }) => JSON.parse(body));
    },
    find: async (prefix) => (await open()).all(`${INFO} WHERE instr(id, ?) = 1`, prefix),
    list: async (workspace, limit) =>
      (await open()).all(`${INFO} WHERE workspace = ? ORDER BY updated_at DESC LIMIT ?`, workspace, limit),
  };
}
