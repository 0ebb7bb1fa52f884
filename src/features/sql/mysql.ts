import type { Socket } from "node:net";
import { promisify } from "node:util";
import mysql, { type FieldPacket, type ResultSetHeader } from "mysql2";
import { ToolError } from "../../core/index.js";
import {
  CANCEL_MS,
  type Connect,
  ConnectError,
  collect,
  limitRowSize,
  type SqlResult,
  type Statement,
} from "./connection.js";

const OPTIONS: mysql.ConnectionOptions = {
  flags: ["-MULTI_STATEMENTS", "-LOCAL_FILES"],
  rowsAsArray: true,
  supportBigNumbers: true,
  dateStrings: true,
  jsonStrings: true,
  // Otherwise prepared statements pile up on the server, which has room for few.
  maxPreparedStatements: 100,
};
const DESCRIBES = /^\s*(show|desc|describe|explain)\s/i;

export const connect: Connect = (database, { readOnly, connectMs }) => {
  const open = (connectTimeout: number): mysql.Connection =>
    mysql.createConnection({ ...OPTIONS, uri: database.url, connectTimeout });
  const client = open(connectMs);
  const socket = (): Socket => (client as unknown as { stream: Socket }).stream;
  let isAlive = true;
  let isBusy = false;
  const arriving = { bytes: 0 };
  let fail = (_error: Error): void => {};

  async function start(): Promise<void> {
    await promisify(client.connect).call(client);
    socket().unref();
    limitRowSize(socket(), arriving);
    // For the session, since a statement that commits by itself would end a read-only transaction and go ahead.
    if (readOnly) await client.promise().query("SET SESSION TRANSACTION READ ONLY");
  }
  client.on("error", (error) => {
    isAlive = false;
    fail(error);
  });
  const started = start().catch((error) => {
    isAlive = false;
    throw new ConnectError(database, error);
  });

  /** A read-only session still writes files for SELECT INTO. The server tells such a query by its lack of columns. */
  async function requireColumns(text: string): Promise<void> {
    const { statement } = (await client.promise().prepare(text)) as unknown as { statement: { columns: unknown[] } };
    if (statement.columns.length === 0) throw new ToolError("Only a query that returns rows can run here.");
  }

  function send({ text, values }: Statement, maxRows: number): Promise<SqlResult> {
    const { result, add } = collect(maxRows);
    // A number would go as a double, which LIMIT refuses and which equals any text that starts with its digits.
    const bound = values.map((value) => (typeof value === "number" ? String(value) : value));
    const query = values.length > 0 ? client.execute(text, bound) : client.query(text);
    let fields: FieldPacket[] = [];
    isBusy = true;
    arriving.bytes = 0;
    return new Promise((resolve, reject) => {
      fail = reject;
      query.on("error", reject);
      query.on("fields", (given?: FieldPacket[]) => {
        fields = given ?? fields;
        result.columns = fields.map(({ name }) => name);
      });
      query.on("result", (row: unknown[] | ResultSetHeader) => {
        arriving.bytes = 0;
        if (!Array.isArray(row)) Object.assign(result, { rowsAffected: row.affectedRows, lastInsertId: row.insertId });
        // A reader's connection is closed next, so it need not sit through the rest.
        else if (!add(row.map((value, index) => exactly(value, fields[index]))) && readOnly) resolve(result);
      });
      query.on("end", () => {
        isBusy = false;
        resolve(result);
      });
    });
  }

  /** The server does not notice a closed connection until it has rows to send. */
  async function cancel(): Promise<void> {
    const other = open(CANCEL_MS).on("error", () => {});
    const kill = other.promise().query({ sql: `KILL ${client.threadId}`, timeout: CANCEL_MS });
    await kill.finally(() => other.destroy());
  }

  async function close(): Promise<void> {
    const cancelled = isAlive && isBusy && cancel().catch(() => {});
    isAlive = false;
    fail(new ToolError(`The connection to ${database.name} was closed.`));
    client.destroy();
    socket().destroy();
    await cancelled;
  }

  return {
    async run(statement, maxRows) {
      await started;
      if (readOnly && !DESCRIBES.test(statement.text)) await requireColumns(statement.text);
      return send(statement, maxRows);
    },
    async reset() {
      await started;
      await (readOnly ? close() : client.promise().query("ROLLBACK"));
    },
    isAlive: () => isAlive,
    close,
  };
};

/** A FLOAT that arrives in binary gains digits on its way to a double. */
function exactly(value: unknown, field?: FieldPacket): unknown {
  return typeof value === "number" && field?.columnType === mysql.Types.FLOAT ? Number(value.toPrecision(7)) : value;
}
