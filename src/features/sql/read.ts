import { type Call, formatBytes, formatDuration, plural, ToolError } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { timeoutIn } from "../../settings/settings.js";
import { type Cell, type Database, MAX_RESULT_BYTES, type SqlResult, type Statement } from "./connection.js";
import { defaultMaxRows, QUERY_TIMEOUT, withConnection } from "./session.js";

/** Runs one statement on a connection that cannot write, within the limits on rows and time. */
export async function read(host: Host, database: Database, statement: Statement, call: Call): Promise<SqlResult> {
  const { env } = host.settings;
  const ms = timeoutIn(env, QUERY_TIMEOUT.variable) || QUERY_TIMEOUT.ms;
  const limit = new AbortController();
  const late = new ToolError(`The query timed out after ${formatDuration(ms)}. Narrow it with WHERE or LIMIT.`);
  const timer = setTimeout(() => limit.abort(late), ms);
  const use = { database, readOnly: true, signal: AbortSignal.any([call.signal, limit.signal]) };
  try {
    return await withConnection(host, use, (connection) => connection.run(statement, defaultMaxRows(env)));
  } finally {
    clearTimeout(timer);
  }
}

/** A header and a line for each row, with tabs between cells. */
export function tabulate({ columns, rows, isCut, isTooLarge }: SqlResult): string {
  const lines = [columns, ...rows].map((row) => row.map(show).join("\t"));
  const why = isTooLarge ? `, since a result may have ${formatBytes(MAX_RESULT_BYTES)}` : "";
  if (isCut) lines.push(`[Cut after ${plural(rows.length, "row")}${why}. Select less, or page with LIMIT and OFFSET.]`);
  else if (rows.length === 0) lines.push("(no rows)");
  return lines.join("\n");
}

/** Text that could be misread, as a NULL or as two cells, is a JSON string. */
function show(cell: Cell): string {
  if (cell === null) return "NULL";
  return typeof cell === "string" && /^(NULL)?$|^"|\p{Cc}/u.test(cell) ? JSON.stringify(cell) : String(cell);
}
