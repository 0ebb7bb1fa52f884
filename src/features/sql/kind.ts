import { existsSync } from "node:fs";
import { messageOf, objectOf, plural, ToolError } from "../../core/index.js";
import { unknown } from "../../workflow/format/graph.js";
import type { Scope } from "../../workflow/index.js";
import {
  ActionError,
  about,
  compileDuration,
  compileText,
  DURATION,
  defineKind,
  FLAG,
  INTEGER,
  NO_EFFECT,
  TEXT,
} from "../../workflow/index.js";
import type { Cell, Database, SqlConnection, SqlResult, Statement } from "./connection.js";
import { parseDatabase } from "./connection.js";
import { type BoundQuery, compileQuery } from "./query.js";
import { defaultMaxRows, lookUp, QUERY_TIMEOUT, withConnection } from "./session.js";

const QUERY = {
  query: about(TEXT, "One statement or several. Values in it are bound, never pasted."),
  params: about({ type: "array" }, "The values of `$1`, `$2`…, or of `?` outside PostgreSQL."),
} as const;
/** SQLite would fail, and not wait, if a transaction that has read met another writer. */
const BEGIN = { sqlite: "BEGIN IMMEDIATE", postgres: "BEGIN", mysql: "BEGIN" };

type Runner = (statement: Statement) => Promise<SqlResult>;

export const sql = defineKind({
  key: "sql",
  description: "Runs SQL on a named SQLite, PostgreSQL or MySQL connection.",
  output: {
    "A `query` whose last statement gives rows": "The row if there is just one, else `{rowsAffected, data, columns}`",
    "The same with `format`": "A list of rows, or text",
    "Any other `query`": "`{rowsAffected, lastInsertID, success}`",
    "`queries`": "For each: its rows, `{rowsAffected, lastInsertID}`, or a batch's lists of rows",
  },
  schema: objectOf([], {
    connectionName: about(TEXT, "A name under `[connections.sql]`, or in kdeps' `sql_connections`."),
    ...QUERY,
    queries: {
      type: "array",
      items: objectOf(["query"], {
        name: about(TEXT, "A label."),
        ...QUERY,
        paramsBatch: { description: "A list of lists: the query runs once with each as its `params`." },
      }),
    },
    transaction: about(FLAG, "A failure or a timeout rolls all the queries back."),
    format: { ...TEXT, description: "rows is always a list of rows. json and csv give text." },
    maxRows: about({ ...INTEGER, minimum: 0 }, "Cuts the result there. Without it, a result of over 1,000 rows fails."),
    pool: objectOf([], {
      maxConnections: about({ ...INTEGER, minimum: 0 }, "10 by default, and 4 for SQLite."),
      minConnections: { ...INTEGER, description: `${NO_EFFECT}connections open as they are needed.` },
      maxIdleTime: about(DURATION, "When an unused connection closes; 1m by default."),
      connectionTimeout: about(DURATION, "The wait for a connection; 10s by default."),
    }),
  }),
  timeout: QUERY_TIMEOUT,
  compile(spec, field) {
    if (!spec.connectionName) field.report("error", "sql needs a connectionName. Name one of your connections.");
    if (!spec.query === !spec.queries) field.report("fatal", "sql needs either query or queries. Give one of them.");
    if (spec.queries && spec.format)
      field.at("format").report("warning", "format has no effect on queries, each of which gives its rows.");
    else if (spec.format && !/^(rows|json|csv|table)$|\{\{/i.test(spec.format))
      field.at("format").report("warning", `format has no effect as ${spec.format}. Use rows, json or csv.`);
    const name = compileText(field.at("connectionName"));
    const format = compileText(field.at("format"));
    const idleMs = compileDuration(field.at("pool", "maxIdleTime"));
    const connectMs = compileDuration(field.at("pool", "connectionTimeout"));
    const compiled = (spec.queries ? field.items("queries") : [field]).map(compileQuery);

    return async (scope) => {
      const { call } = scope;
      const { host } = scope.run.services;
      const database = findDatabase(name(scope), scope);
      const queries = compiled.map((query) => query(scope, database.engine));
      const readOnly = !spec.transaction && onlyReadsFile(database, queries);
      const { file } = database;
      if (file) await call.authorize(readOnly ? { reads: [file] } : { reads: [file], writes: [file] });

      async function runAll(connection: Pick<SqlConnection, "run">): Promise<unknown> {
        const run = limited(connection, spec.maxRows, scope);
        const outputs: unknown[] = [];
        if (spec.transaction) await run({ text: BEGIN[database.engine], values: [] });
        for (const { scripts, isBatch } of queries) {
          const results: SqlResult[] = [];
          for (const script of scripts) results.push(await runScript(script, run));
          outputs.push(
            spec.queries ? formatStep(results, isBatch) : formatResult(results[0] as SqlResult, format(scope)),
          );
        }
        if (spec.transaction) await run({ text: "COMMIT", values: [] });
        return spec.queries ? outputs : outputs[0];
      }

      const [only, ...others] = queries.flatMap(({ scripts }) => scripts.flat());
      const limit = spec.maxRows || defaultMaxRows(scope.run.services.env);
      const found =
        file && readOnly && only && others.length === 0 && (await lookUp(host, file, only, limit, call.signal));
      if (found) return runAll({ run: async () => found });

      const pool = { size: spec.pool?.maxConnections, idleMs: idleMs(scope), connectMs: connectMs(scope) };
      return withConnection(host, { database, readOnly, signal: call.signal, pool }, runAll).catch((error) => {
        throw call.signal.aborted || error instanceof CutError ? error : new ActionError(messageOf(error));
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
function onlyReadsFile({ file }: Database, queries: BoundQuery[]): boolean {
  const statements = queries.flatMap(({ scripts }) => scripts.flat());
  // Only a writer can create the file, or roll back the journal of one that was stopped.
  const isReady = !!file && existsSync(file) && !existsSync(`${file}-journal`);
  return isReady && statements.every(({ text }) => /^select\b/i.test(text));
}

class CutError extends ToolError {}

/** Refuses a cut that the author did not ask for. */
function limited(connection: Pick<SqlConnection, "run">, maxRows: number | undefined, { run }: Scope): Runner {
  return async (statement) => {
    const limit = maxRows || defaultMaxRows(run.services.env);
    const result = await connection.run(statement, limit);
    const kept = result.rows.length;
    if (result.isCut && kept !== maxRows) {
      const more = kept === limit ? "set maxRows" : "page with LIMIT";
      throw new CutError(`The query has more than the ${plural(kept, "row")} that fit. Select less, or ${more}.`);
    }
    return result;
  };
}

/** The result of the last statement. */
async function runScript(script: Statement[], run: Runner): Promise<SqlResult> {
  let result: SqlResult | undefined;
  for (const statement of script) result = await run(statement);
  if (!result) throw new ToolError("The query is empty. Give it a statement.");
  return result;
}

/** The output of a lone `query`, in the shapes that the format lays down. */
function formatResult(result: SqlResult, format: string): unknown {
  if (result.columns.length === 0) return { ...changesOf(result), success: true };
  const data = recordsOf(result);
  const columns = [...new Set(result.columns)].sort();
  if (format.toLowerCase() === "rows") return data;
  if (format.toLowerCase() === "json") return JSON.stringify(data);
  if (format.toLowerCase() !== "csv") return data.length === 1 ? data[0] : { rowsAffected: data.length, data, columns };
  const lines = [columns, ...data.map((record) => columns.map((column) => record[column] ?? null))];
  return lines.map((line) => `${line.map(csvField).join(",")}\n`).join("");
}

/** The output of one of `queries`: its rows, its changes, or the rows of each run of a batch. */
function formatStep(results: SqlResult[], isBatch: boolean): unknown {
  if (isBatch) return results.map(recordsOf);
  return results.map((result) => (result.columns.length > 0 ? recordsOf(result) : changesOf(result)))[0];
}

function recordsOf({ columns, rows }: SqlResult): Record<string, Cell>[] {
  return rows.map((row) => Object.fromEntries(columns.map((column, index) => [column, row[index] ?? null])));
}

function changesOf({ rowsAffected, lastInsertId }: SqlResult): Record<string, Cell> {
  return { rowsAffected, lastInsertID: lastInsertId };
}

function csvField(cell: Cell): string {
  const text = String(cell ?? "");
  return /[",\r\n]|^\s/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
