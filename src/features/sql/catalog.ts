import type { SqlEngine, Statement } from "./connection.js";

/** Tables and views. On PostgreSQL, one outside the search path has its schema before it. */
const TABLES: Record<SqlEngine, string> = {
  sqlite: `SELECT name, type FROM sqlite_schema
    WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY 1`,
  postgres: `SELECT CASE WHEN pg_table_is_visible(c.oid) THEN '' ELSE nspname || '.' END || relname AS name,
      CASE WHEN relkind IN ('v', 'm') THEN 'view' ELSE 'table' END AS type
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relkind IN ('r', 'p', 'f', 'v', 'm') AND nspname !~ '^(pg_|information_schema$)' ORDER BY 1`,
  mysql: `SELECT table_name AS name, IF(table_type = 'VIEW', 'view', 'table') AS type
    FROM information_schema.tables WHERE table_schema = DATABASE() ORDER BY 1`,
};

/** The one parameter is the table's name. */
const COLUMNS: Record<SqlEngine, string> = {
  sqlite: `SELECT name AS "column", type, iif("notnull", 'no', 'yes') AS nullable, dflt_value AS "default",
      iif(pk, 'primary', (SELECT 'references ' || "table" FROM pragma_foreign_key_list(?1) WHERE "from" = name)) AS key
    FROM pragma_table_xinfo(?1) WHERE hidden <> 1 ORDER BY cid`,
  postgres: `SELECT attname AS column, format_type(atttypid, atttypmod) AS type,
      CASE WHEN attnotnull THEN 'no' ELSE 'yes' END AS nullable, pg_get_expr(adbin, adrelid) AS default,
      (SELECT min(CASE contype WHEN 'p' THEN 'primary' WHEN 'f' THEN 'references ' || confrelid::regclass END)
        FROM pg_constraint WHERE conrelid = attrelid AND attnum = ANY (conkey)) AS key
    FROM pg_attribute LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
    WHERE attnum > 0 AND NOT attisdropped AND attrelid = (
      SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
      WHERE lower($1::text) IN (lower(relname), lower(nspname || '.' || relname))
      ORDER BY pg_table_is_visible(c.oid) DESC, relname = $1::text DESC LIMIT 1)
    ORDER BY attnum`,
  mysql: `SELECT column_name AS \`column\`, column_type AS type, LOWER(is_nullable) AS nullable,
      NULLIF(column_default, 'NULL') AS \`default\`,
      IF(column_key = 'PRI', 'primary', (SELECT MIN(CONCAT('references ', referenced_table_name))
        FROM information_schema.key_column_usage k
        WHERE (k.table_schema, k.table_name, k.column_name) = (c.table_schema, c.table_name, c.column_name))) AS \`key\`
    FROM information_schema.columns c WHERE table_schema = DATABASE() AND table_name = ? ORDER BY ordinal_position`,
};

export function tablesOf(engine: SqlEngine): Statement {
  return { text: TABLES[engine], values: [] };
}

export function columnsOf(table: string, engine: SqlEngine): Statement {
  return { text: COLUMNS[engine], values: [table] };
}
