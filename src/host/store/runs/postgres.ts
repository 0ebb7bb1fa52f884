import { migrations, newPostgres } from "openworkflow/dist/postgres/postgres.js";
import { BackendPostgres } from "openworkflow/postgres";
import { parseIntoClientConfig } from "pg-connection-string";
import { codeOf, lazy, messageOf, race, StoreError } from "../../../core/index.js";
import { addressOf } from "../postgres/address.js";
import { createPostgres } from "../postgres/database.js";
import { isRefusal, type RunsDatabase } from "./database.js";
import { RUNS_SCHEMA, runMigrations } from "./migrations.js";

const ANSWER_MS = 20_000;

const inSchema = (sql: string): string => sql.replaceAll("@", `${RUNS_SCHEMA}.`);

/** OpenWorkflow has a driver of its own. Its tables are made by ours, which takes turns with other processes. */
export function openSharedRuns(url: URL, namespace: string): RunsDatabase {
  const db = createPostgres(url, {
    migrations: runMigrations(migrations(RUNS_SCHEMA)).map(inSchema),
    formatTable: `${RUNS_SCHEMA}_format`,
  });
  const connected = lazy(async () => {
    await db.read("SELECT");
    const pool = connect(url);
    return { pool, backend: BackendPostgres.fromPool(pool, { namespaceId: namespace, schema: RUNS_SCHEMA }) };
  });

  async function disconnect(connection = connected.made): Promise<void> {
    if (connected.made === connection) connected.made = undefined;
    await connection?.then(({ pool }) => pool.end({ timeout: 1 })).catch(() => {});
  }

  return {
    namespace,
    async engine(work) {
      const connection = connected();
      try {
        const answer = await race(
          connection.then(async ({ backend }) => ({ value: await work(backend) })),
          { late: ANSWER_MS },
        );
        if (answer === "late") throw new Error("it did not answer in time");
        return answer.value;
      } catch (error) {
        if (isRefusal(error)) throw error;
        // A pool that has lost connections in the middle of their work is not trusted again.
        void disconnect(connection);
        if (error instanceof StoreError) throw error;
        const reason = messageOf(error) || codeOf(error);
        throw new StoreError(
          `Cannot use the store at ${addressOf(url)} (${reason}). Check the database, then try again.`,
        );
      }
    },
    query: (sql, ...values) => db.read(inSchema(sql), namespace, ...values),
    queryEach: (sql, rows) =>
      db.transaction(async (query) => {
        for (const values of rows) await query(inSchema(sql), namespace, ...values);
      }),
    close: async () => void (await Promise.all([disconnect(), db.close()])),
  };
}

/** The URL is read as for the rest of the store. Statements are not prepared, since a pooler would lose them. */
function connect(url: URL): ReturnType<typeof newPostgres> {
  const target = new URL(url);
  target.searchParams.set("uselibpqcompat", "true");
  const { host, port, user, password, database, ssl = false } = parseIntoClientConfig(target.href);
  const address = { host, port, user, database, ssl, ...(password && { password: String(password) }) };
  const connection = { application_name: "handloom" };
  return newPostgres("", { ...address, connection, max: 8, prepare: false, connect_timeout: 5, idle_timeout: 10 });
}
