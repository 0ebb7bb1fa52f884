import { existsSync } from "node:fs";
import { ToolError } from "../../core/errors.js";
import { warning } from "../../core/event.js";
import { plural } from "../../core/text.js";
import { ConnectError, type Connection, type Result, type Statement } from "../../services/sql/connection.js";
import { type Database, parseDatabase } from "../../services/sql/database.js";
import { defaultMaxRows, QUERY_TIMEOUT, withConnection } from "../../services/sql/session.js";
import { compileDuration, compileText } from "../engine/fields.js";
import type { Scope } from "../engine/scope.js";
import { unknown } from "../format/graph.js";
import { DURATION, FLAG, INTEGER, TEXT } from "../format/schemas.js";
import { defineKind } from "./kind.js";
import { formatResult, formatStep } from "./sql-output.js";
import { compileQuery, type Query } from "./sql-query.js";

const QUERY = { query: TEXT, params: { type: "array" } } as const;
/** SQLite would fail, and not wait, if a transaction that has read met another writer. */
const BEGIN = { sqlite: "BEGIN IMMEDIATE", postgres: "BEGIN", mysql: "BEGIN" };

type Runner = (statement: Statement) => Promise<Result>;

export const sql = defineKind({
  key: "sql",
  schema: {
    type: "object",
    description: "Runs SQL on a named SQLite, PostgreSQL or MySQL connection.",
    properties: {
      connectionName: TEXT,
      ...QUERY,
      queries: {
        type: "array",
        items: { type: "object", properties: { name: TEXT, ...QUERY, paramsBatch: {} }, required: ["query"] },
      },
      transaction: FLAG,
      format: { ...TEXT, description: "json or csv give text. Anything else gives data." },
      maxRows: { ...INTEGER, minimum: 0 },
      pool: {
        type: "object",
        properties: {
          maxConnections: { ...INTEGER, minimum: 0 },
          minConnections: INTEGER,
          maxIdleTime: DURATION,
          connectionTimeout: DURATION,
        },
      },
    },
  },
  timeout: QUERY_TIMEOUT,
  compile(spec, field) {
    if (!spec.connectionName) field.report("error", "sql needs a connectionName. Name one of your connections.");
    if (!spec.query === !spec.queries) field.report("fatal", "sql needs either query or queries. Give one of them.");
    const name = compileText(field.at("connectionName"));
    const format = compileText(field.at("format"));
    const idleMs = compileDuration(field.at("pool").at("maxIdleTime"));
    const connectMs = compileDuration(field.at("pool").at("connectionTimeout"));
    const compiled = (spec.queries ? field.at("queries").items() : [field]).map(compileQuery);

    return async (scope) => {
      const { call } = scope;
      const { host } = scope.run.services;
      const database = findDatabase(name(scope), scope);
      const queries = compiled.map((query) => query(scope, database.engine));
      const readOnly = !spec.transaction && onlyReadsFile(database, queries);
      const { file } = database;
      if (file) await call.authorize(readOnly ? { reads: [file] } : { reads: [file], writes: [file] });

      async function runAll(connection: Connection): Promise<unknown> {
        const run = limited(connection, spec.maxRows, scope);
        const outputs: unknown[] = [];
        if (spec.transaction) await run({ text: BEGIN[database.engine], values: [] });
        for (const { scripts, isBatch } of queries) {
          const results: Result[] = [];
          for (const script of scripts) results.push(await runScript(script, run));
          outputs.push(spec.queries ? formatStep(results, isBatch) : formatResult(results[0] as Result, format(scope)));
        }
        if (spec.transaction) await run({ text: "COMMIT", values: [] });
        return spec.queries ? outputs : outputs[0];
      }

      const pool = { size: spec.pool?.maxConnections, idleMs: idleMs(scope), connectMs: connectMs(scope) };
      return withConnection(host, { database, readOnly, signal: call.signal, pool }, runAll).catch((error) => {
        if (!(error instanceof ConnectError)) throw error;
        // The format makes this an output, which workflows test for.
        call.emit(warning(error.message));
        return { error: error.message };
      });
    };
  },
});

function findDatabase(name: string, { run: { workflow, services } }: Scope): Database {
  const known = workflow?.config.sql ?? new Map(Object.entries(services.host.settings.connections.sql));
  // A connection that a variable defines is known in lower case.
  const found = known.get(name) ?? known.get(name.toLowerCase());
  if (!found) throw new ToolError(unknown("SQL connection", name, known));
  return parseDatabase(name, found.url, services.host.paths);
}

/** Such a file needs only the right to read it, and is opened so that nothing else is possible. */
function onlyReadsFile({ file }: Database, queries: Query[]): boolean {
  const statements = queries.flatMap(({ scripts }) => scripts.flat());
  // Only a writer can create the file, or roll back the journal of one that was stopped.
  const isReady = !!file && existsSync(file) && !existsSync(`${file}-journal`);
  return isReady && statements.every(({ text }) => /^select\b/i.test(text));
}

/** Warns of a cut that the author did not ask for. */
function limited(connection: Connection, maxRows: number | undefined, { id, call, run }: Scope): Runner {
  return async (statement) => {
    const result = await connection.run(statement, maxRows || defaultMaxRows(run.services.env));
    const kept = result.rows.length;
    if (result.isCut && kept !== maxRows) {
      call.emit(warning(`${id} was cut after ${plural(kept, "row")}. Select less, or set maxRows.`));
    }
    return result;
  };
}

/** The result of the last statement. */
async function runScript(script: Statement[], run: Runner): Promise<Result> {
  let result: Result | undefined;
  for (const statement of script) result = await run(statement);
  if (!result) throw new ToolError("The query is empty. Give it a statement.");
  return result;
}
