import { decode, type Kv, type KvEntry } from "../kv.js";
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
    const sql = `DELETE FROM handloom_kv WHERE agent = $1 AND ${condition} RETURNING 1`;
    const removed = await query(sql, agent, ...values);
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
