import { ToolError } from "../../core/index.js";
import { decodeEntities } from "../../host/shell/analysis/entities.js";
import type { SqlEngine } from "./connection.js";
import { outline, statementsOf, textOfTokens, tokenise } from "./tokens.js";

const READS = /^(\( )*(SELECT|WITH|VALUES|TABLE|EXPLAIN|SHOW|DESC|DESCRIBE|PRAGMA)\b/;
const ENTITY = /&(?:amp|lt|gt|quot|apos|#\d{2,3}|#x[\da-f]{2});/gi;

/** What a privileged account can still do to its server from a read-only transaction, or use to run SQL from text. */
const BEYOND_THE_DATA: Record<SqlEngine, RegExp | undefined> = {
  sqlite: undefined,
  mysql: /(?<![a-z_])(outfile|dumpfile|load_file)\b/i,
  postgres: new RegExp(
    String.raw`\bU&"|\b(${[
      String.raw`set_config|query_to_xml\w*|ts_stat|ts_rewrite|dblink\w*|lo_(im|ex)port`,
      String.raw`pg_(read_file|read_binary_file|ls_dir|file_\w+|(cancel|terminate)_backend|reload_conf|rotate_logfile)`,
      String.raw`pg_(promote|switch_wal|wal_replay_\w+|backup_\w+|create_\w+|(copy|drop)_\w+_slot|stat\w*_reset\w*)`,
      String.raw`pg_(logical_(emit|slot_get)_\w+|replication_(slot_advance|origin_(create|drop|advance)))`,
    ].join("|")})\b`,
    "i",
  ),
};

/** Some models escape a query as if it were HTML. An entity outside quotes shows that, and then all are decoded. */
export function decodeQuery(query: string, engine: SqlEngine): string {
  // The # of &#39; would start a comment in MySQL.
  const marked = tokenise(query.replace(ENTITY, "\0"), engine);
  const isEscaped = marked.some(({ kind, text }) => kind !== "quoted" && kind !== "blank" && text.includes("\0"));
  return isEscaped ? query.replace(ENTITY, decodeEntities) : query;
}

/** The one statement of a query. The engine refuses writes; this refuses early, and what the engine lets through. */
export function screen(query: string, engine: SqlEngine): string {
  if (query.includes("\0")) throw new ToolError("The query holds a NUL character. Remove it.");
  const [tokens = [], ...others] = statementsOf(tokenise(query, engine));
  if (others.length > 0) throw new ToolError("Send one statement at a time.");
  if (!READS.test(outline(tokens))) throw new ToolError("sql_query only reads. Send a SELECT, WITH or EXPLAIN.");
  // SQLite would take it for NULL, and find no rows.
  const unbound = engine === "sqlite" && tokens.find(({ kind }) => kind === "parameter");
  if (unbound) throw new ToolError(`sql_query binds no parameters. Write the value in place of ${unbound.text}.`);

  const code = tokens.map(({ kind, text }) => {
    const isName = engine === "postgres" ? text.startsWith('"') : text.startsWith("`");
    return kind === "blank" || (kind === "quoted" && !isName) ? " " : text;
  });
  const reach = BEYOND_THE_DATA[engine]?.exec(code.join(""))?.[0];
  if (reach) throw new ToolError(`sql_query only reads the database, so it cannot use ${reach}.`);
  return textOfTokens(tokens);
}
