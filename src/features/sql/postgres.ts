import type { Socket } from "node:net";
import pg from "pg";
import type { Connect, SqlResult, Statement } from "./connection.js";
import { CANCEL_MS, ConnectError, collect, limitRowSize } from "./connection.js";

const { BOOL, BYTEA, INT2, INT4, INT8, FLOAT4, FLOAT8 } = pg.types.builtins;
const PARSED = [BOOL, BYTEA, INT2, INT4, FLOAT4, FLOAT8];

/** Other types stay as the server wrote them, so that no time zone and no rounding gets at them. */
function getTypeParser(type: number): (text: string) => unknown {
  if (type === INT8) return BigInt;
  return PARSED.includes(type) ? pg.types.getTypeParser(type) : String;
}

/** The SELECT takes a snapshot, after which the transaction cannot be made to write. It is never committed. */
const BEGIN_READING = "BEGIN READ ONLY; SET LOCAL standard_conforming_strings = on; SELECT 1";
const NO_CURSOR = /^\s*(explain|show)\s/i;

export const connect: Connect = (database, { readOnly, connectMs }) => {
  const config = { connectionString: database.url, application_name: "handloom", types: { getTypeParser } };
  const client = new pg.Client({ ...config, connectionTimeoutMillis: connectMs });
  const socket = (): Socket => client.connection.stream as Socket;
  let isAlive = true;
  let isBusy = false;
  const arriving = { bytes: 0 };

  async function start(): Promise<number> {
    await client.connect();
    socket().unref();
    limitRowSize(socket(), arriving);
    if (readOnly) await client.query(BEGIN_READING);
    return (await client.query("SELECT pg_backend_pid() AS id")).rows[0].id;
  }
  client.on("error", () => {
    isAlive = false;
  });
  const started = start().catch((error) => {
    isAlive = false;
    throw new ConnectError(database, error);
  });

  function send({ text, values }: Statement, maxRows: number): Promise<SqlResult> {
    const { result, add } = collect(maxRows);
    // The extended protocol takes one statement only.
    const query = new pg.Query({ text, values, rowMode: "array", queryMode: "extended" } as pg.QueryConfig);
    isBusy = true;
    arriving.bytes = 0;
    return new Promise<SqlResult>((resolve, reject) => {
      query.on("row", (row) => {
        arriving.bytes = 0;
        add(row);
      });
      query.on("error", reject);
      query.on("end", ({ fields, rowCount }) => {
        resolve({ ...result, columns: fields.map(({ name }) => name), rowsAffected: rowCount ?? 0 });
      });
      client.query(query);
    }).finally(() => {
      isBusy = false;
    });
  }

  /** The server does not notice a closed connection until it has rows to send. */
  async function cancel(): Promise<void> {
    const other = new pg.Client({ ...config, connectionTimeoutMillis: CANCEL_MS, query_timeout: CANCEL_MS });
    other.on("error", () => {});
    await other.connect();
    await other.query("SELECT pg_cancel_backend($1)", [await started]).finally(() => other.end());
  }

  async function close(): Promise<void> {
    isAlive = false;
    const cancelled = isBusy && cancel().catch(() => {});
    client.end().catch(() => {});
    socket().destroy();
    await cancelled;
  }

  return {
    async run(statement, maxRows) {
      await started;
      if (!readOnly || NO_CURSOR.test(statement.text)) return send(statement, maxRows);
      // A cursor takes nothing but a query: no COPY, no DO, no SELECT INTO and no WITH that changes data.
      await send({ ...statement, text: `DECLARE found NO SCROLL CURSOR FOR ${statement.text}` }, 0);
      return send({ text: `FETCH ${maxRows + 1} FROM found`, values: [] }, maxRows);
    },
    async reset() {
      await started;
      if (readOnly) await close();
      else if (client.getTransactionStatus() !== "I") await client.query("ROLLBACK");
    },
    isAlive: () => isAlive,
    close,
  };
};
