import type { Message, Trace, TurnTrace } from "../../core/index.js";
import type { Sqlite } from "./sqlite.js";

export interface TranscriptLine {
  at: number;
  /** With no images and no replay data. */
  message: Message;
  /** Absent from what the store's first format holds. */
  trace?: Trace;
  /** It took the place of older messages in the history. */
  isSummary: boolean;
}

/** A prompt that started a turn. */
export interface SavedPrompt extends Pick<TurnTrace, "turn" | "paths"> {
  /** Its message's id in the store. */
  id: number;
  at: number;
  text: string;
}

/** Sessions as they happened: with their traces, and with what compaction has since taken out of the history. */
export interface Transcripts {
  /** From the start of the newest `turns` traced turns, or everything if there are no more than those. With `before`, up to that message. */
  read(session: string, turns: number, before?: number): Promise<{ lines: TranscriptLine[]; hasEarlier: boolean }>;
  /** Oldest first, also those from before a compaction. */
  prompts(session: string): Promise<SavedPrompt[]>;
  /** The messages that hold a text, given in lower case, each with the reply before it. */
  mentioning(session: string, text: string): Promise<Message[]>;
  /** The ids of the prompts, replies and changes that hold any term of a search. */
  hits(session: string, query: string): Promise<number[]>;
  /** The time of its first message. */
  startedAt(session: string): Promise<number | undefined>;
  newestTurn(session: string): Promise<TurnTrace | undefined>;
  /** The sessions of its subagents, each with the call that started it. */
  children(session: string): Promise<{ id: string; call: string }[]>;
}

const TURNS =
  "SELECT id, trace FROM messages WHERE session = ? AND id < ? AND trace ->> 'pid' IS NOT NULL ORDER BY id DESC LIMIT ?";
const END = Number.MAX_SAFE_INTEGER;

// Each epoch after the first opens with copies of the messages that were kept, and perhaps a summary among them, all
// written at one moment.
const LINES = `SELECT line.created_at AS at, json_remove(line.body, '$.images', '$.replay') AS body, line.trace,
    line.epoch > 1 AND line.created_at = opening.created_at AND line.body ->> 'injected' IS NOT NULL
      AND line.body ->> 'text' LIKE '<summary%' AND NOT EXISTS (
        SELECT 1 FROM messages WHERE session = line.session AND epoch = line.epoch - 1 AND body = line.body
          AND line.id != opening.id
      ) AS isSummary
  FROM messages AS line JOIN messages AS opening
    ON opening.id = (SELECT min(id) FROM messages WHERE session = line.session AND epoch = line.epoch)
  WHERE line.session = ? AND line.id >= ? AND line.id < ?
    AND (line.epoch <= 1 OR isSummary OR line.created_at != opening.created_at OR line.trace IS NOT NULL)
  ORDER BY line.id`;

// The store's first format has no traces. There, every message of the user's counts, but not its copy in a later epoch.
const PROMPTS = `SELECT id, created_at AS at, body -> 'text' AS text, trace FROM messages
    WHERE session = ?1 AND trace ->> 'pid' IS NOT NULL
  UNION ALL SELECT id, created_at, body -> 'text', NULL FROM messages AS line
    WHERE session = ?1
      AND id < coalesce((SELECT min(id) FROM messages WHERE session = ?1 AND trace ->> 'pid' IS NOT NULL), 9e18)
      AND body ->> 'role' = 'user' AND body ->> 'injected' IS NULL
      AND (epoch <= 1 OR created_at > (SELECT min(created_at) FROM messages WHERE session = ?1 AND epoch = line.epoch))
  ORDER BY id`;

const MENTIONS = `WITH hits AS (SELECT id FROM messages WHERE session = ?1 AND instr(lower(body), ?2))
  SELECT json_remove(body, '$.images', '$.replay') AS body FROM messages WHERE id IN (SELECT id FROM hits UNION
    SELECT (SELECT id FROM messages WHERE session = ?1 AND id < hits.id AND body ->> 'role' = 'assistant' ORDER BY id DESC LIMIT 1) FROM hits)
  ORDER BY id`;

// A fork has the calls of the session that it was copied from.
const CHILDREN = `WITH RECURSIVE line (id) AS (SELECT ? UNION SELECT forked_from FROM sessions JOIN line USING (id))
  SELECT id, parent_call AS call FROM sessions WHERE parent IN line`;

export function createTranscripts(open: () => Promise<Sqlite>): Transcripts {
  return {
    async read(session, turns, before = END) {
      const db = await open();
      const starts = db.all<{ id: number }>(TURNS, session, before, turns + 1);
      const hasEarlier = starts.length > turns;
      const from = hasEarlier ? (starts[turns - 1]?.id ?? 0) : 0;
      type Row = { at: number; body: string; trace: string | null; isSummary: number };
      const rows = db.all<Row>(LINES, session, from, before);
      const lines = rows.map(({ at, body, trace, isSummary }) => ({
        isSummary: isSummary === 1,
        at,
        message: JSON.parse(body),
        trace: trace ? JSON.parse(trace) : undefined,
      }));
      return { lines, hasEarlier };
    },
    async prompts(session) {
      const rows = (await open()).all<{ id: number; at: number; text: string; trace: string | null }>(PROMPTS, session);
      let at = 0;
      return rows.map(({ id, at: stamp, text, trace }) => {
        // In their true order, even if the clock went back.
        at = Math.max(stamp, at + 1);
        const { turn, paths }: Partial<TurnTrace> = JSON.parse(trace ?? "{}");
        return { id, at, text: JSON.parse(text), turn, paths };
      });
    },
    async mentioning(session, text) {
      return (await open()).all<{ body: string }>(MENTIONS, session, text).map(({ body }) => JSON.parse(body));
    },
    hits: async (session, query) => (await import("./session-search.js")).hitsIn(await open(), session, query),
    startedAt: async (session) =>
      (await open()).get<{ at: number }>(
        "SELECT created_at AS at FROM messages WHERE session = ? ORDER BY id LIMIT 1",
        session,
      )?.at,
    async newestTurn(session) {
      const row = (await open()).get<{ trace: string }>(TURNS, session, END, 1);
      return row && JSON.parse(row.trace);
    },
    children: async (session) => (await open()).all(CHILDREN, session),
  };
}
