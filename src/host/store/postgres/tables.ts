import { decode, type Kv, type KvEntry } from "../kv.js";
import { type Fact, fold, type Memory } from "../memory.js";
import type { WorkflowSessions } from "../workflow-sessions.js";
import { NOW, type Open, type PostgresQuery, readTally, tallyWrite, writeTo } from "./sql.js";

const EXPIRED = `expires_at <= ${NOW}`;
const LIVE = `FROM handloom_kv WHERE agent = $1 AND (expires_at IS NULL OR expires_at > ${NOW})`;
const SELECT_KV = `SELECT key, value, updated_at AS "updatedAt", expires_at AS "expiresAt" ${LIVE}`;
const INSERT = `INSERT INTO handloom_kv VALUES ($1, $2, ${NOW}, ${NOW} + $3, $4)`;

export function createPostgresKv(open: Open, agent: string): Kv {
  async function select(rest: string, ...values: (string | number)[]): Promise<KvEntry[]> {
    return (await (await open()).read<KvEntry>(`${SELECT_KV} ${rest}`, agent, ...values)).map(decode);
  }

  async function remove(query: PostgresQuery, condition: string, ...values: string[]): Promise<void> {
    const removed = await query(
      `DELETE FROM handloom_kv WHERE agent = $1 AND ${condition} RETURNING 1`,
      agent,
      ...values,
    );
    if (removed.length > 0) await tallyWrite(query, "kv", agent, -removed.length);
  }

  async function hasRoom(query: PostgresQuery, maxKeys: number): Promise<boolean> {
    const isFull = async (): Promise<boolean> => (await readTally(query, "kv", agent)).count >= maxKeys;
    if (!(await isFull())) return true;
    await remove(query, EXPIRED);
    return !(await isFull());
  }

  return {
    get: async (key) => (await select("AND key = $2", key))[0],
    set: ({ key, value, ttlMs, onlyIfAbsent, maxKeys }) =>
      writeTo(open, "kv", agent, async (query) => {
        const isLive = (await query(`SELECT ${LIVE} AND key = $2`, agent, key)).length > 0;
        if (isLive && onlyIfAbsent) return "taken";
        if (!isLive && !(await hasRoom(query, maxKeys))) return "full";
        await remove(query, "key = $2", key);
        await query(INSERT, agent, key, ttlMs ?? null, JSON.stringify(value));
        await tallyWrite(query, "kv", agent, 1);
        return "stored";
      }),
    delete: (key) => writeTo(open, "kv", agent, (query) => remove(query, "key = $2", key)),
    list: ({ prefix, after, limit }) =>
      select("AND starts_with(key, $2) AND key > $3 ORDER BY key LIMIT $4", prefix, after, limit),
    sweep: () => writeTo(open, "kv", agent, (query) => remove(query, EXPIRED)),
    revision: async () => (await readTally((await open()).read, "kv", agent)).revision,
    isPast: async (time) => (await (await open()).read(`SELECT WHERE $1 <= ${NOW}`, time)).length > 0,
  };
}

const SELECT_FACTS = `SELECT id, key, value, session, created_at AS "createdAt", updated_at AS "updatedAt"
  FROM handloom_memory WHERE project = $1`;
const SAVE_FACTS = `INSERT INTO handloom_memory VALUES (DEFAULT, $1, $2, $3, $4, ${NOW}, ${NOW}, $5)
  ON CONFLICT (project, key) DO UPDATE SET (id, value, session, updated_at, folded) = (DEFAULT, $3, $4, ${NOW}, $5)`;
const DELETE = "DELETE FROM handloom_memory WHERE project = $1 AND key = $2 RETURNING 1";

export function createPostgresMemory(open: Open, project: string): Memory {
  async function select(rest: string, ...values: (string | number)[]): Promise<Fact[]> {
    return (await open()).read(`${SELECT_FACTS} ${rest}`, project, ...values);
  }

  return {
    save: ({ key, value, session }) =>
      writeTo(open, "memory", project, async (query) => {
        const [old] = await query<Fact>(`${SELECT_FACTS} AND key = $2`, project, key);
        if (old?.value === value) return;
        await query(SAVE_FACTS, project, key, value, session, fold(`${key}\n${value}`));
        await tallyWrite(query, "memory", project, old ? 0 : 1);
      }),
    delete: (key) =>
      writeTo(open, "memory", project, async (query) => {
        const isFound = (await query(DELETE, project, key)).length > 0;
        if (isFound) await tallyWrite(query, "memory", project, -1);
        return isFound;
      }),
    get: async (key) => (await select("AND key = $2", key))[0],
    list: (limit, offset = 0) => select("ORDER BY id DESC LIMIT $2 OFFSET $3", limit, offset),
    search: (text, limit) => select("AND strpos(folded, $2) > 0 ORDER BY id DESC LIMIT $3", fold(text), limit),
    tally: async () => readTally((await open()).read, "memory", project),
  };
}

const TABLE = "handloom_workflow_sessions";
const LOAD = `SELECT value FROM ${TABLE} WHERE workflow = $1 AND id = $2 AND expires_at > ${NOW}`;
/** Also for a session that has no row yet. */
const LOCK = `INSERT INTO ${TABLE} VALUES ($1, $2, '{}', 0) ON CONFLICT (workflow, id) DO UPDATE SET id = $2`;
const SAVE_SESSION = `UPDATE ${TABLE} SET value = $3, expires_at = ${NOW} + $4 WHERE workflow = $1 AND id = $2`;
/** A write adds one row at most and clears several. It waits for no lock, so that two cannot deadlock. */
const SWEEP = `DELETE FROM ${TABLE} WHERE (workflow, id) IN
  (SELECT workflow, id FROM ${TABLE} WHERE expires_at <= ${NOW} ORDER BY expires_at LIMIT 10 FOR UPDATE SKIP LOCKED)`;

export function createPostgresSessions(open: Open): WorkflowSessions {
  return {
    async load(workflow, id) {
      const [row] = await (await open()).read<{ value: string }>(LOAD, workflow, id);
      return row && JSON.parse(row.value);
    },
    update: async (workflow, id, changes, ttlMs) =>
      (await open()).transaction(async (query) => {
        await query(LOCK, workflow, id);
        const [row] = await query<{ value: string }>(LOAD, workflow, id);
        const value = JSON.stringify({ ...(row && JSON.parse(row.value)), ...changes });
        await query(SAVE_SESSION, workflow, id, value, Math.ceil(ttlMs));
        await query(SWEEP);
      }),
  };
}
