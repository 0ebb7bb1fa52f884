import type { Sqlite } from "./sqlite.js";

/** Small JSON values of one kind, each under a scope (a session, a workspace) and a key. */
export interface Records<Value> {
  get(scope: string, key: string): Promise<Value | undefined>;
  set(scope: string, key: string, value: Value): Promise<void>;
  delete(scope: string, key: string): Promise<void>;
  values(scope: string): Promise<Value[]>;
}

export function createRecords<Value>(open: () => Promise<Sqlite>, kind: string): Records<Value> {
  const select = "SELECT value FROM records WHERE kind = ? AND scope = ?";
  return {
    async get(scope, key) {
      const row = (await open()).get<{ value: string }>(`${select} AND key = ?`, kind, scope, key);
      return row && JSON.parse(row.value);
    },
    async set(scope, key, value) {
      (await open()).run("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)", kind, scope, key, JSON.stringify(value));
    },
    async delete(scope, key) {
      (await open()).run("DELETE FROM records WHERE kind = ? AND scope = ? AND key = ?", kind, scope, key);
    },
    values: async (scope) =>
      (await open()).all<{ value: string }>(select, kind, scope).map(({ value }) => JSON.parse(value)),
  };
}
