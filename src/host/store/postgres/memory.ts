import { type Fact, fold, type Memory } from "../memory.js";
import { NOW, type Open, readTally, tallyWrite, writeTo } from "./sql.js";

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
