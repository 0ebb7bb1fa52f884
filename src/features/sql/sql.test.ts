import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { cli } from "../../../test/support/cli.js";
import { ENGINES, PASSWORD, useDatabases } from "../../../test/support/databases.js";
import { workspace } from "../../../test/support/toolbox.js";

const createDatabase = useDatabases();

async function shop(context, engine, { config = "", ...options } = {}) {
  const database = await createDatabase(context, engine);
  await database.sql(`CREATE TABLE items (id integer PRIMARY KEY, name text NOT NULL);
    INSERT INTO items VALUES (1, 'a &lt; b'), (2, 'pear; plum')`);
  const space = await workspace({ config: `connections.sql.shop.url = "${database.url}"\n${config}`, ...options });
  return { ...space, ...database, query: (query, more?) => space.call("sql_query", { query }, more) };
}

const ENDLESS = {
  sqlite: "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT count(*) FROM c",
  postgres: "SELECT pg_sleep(600)",
  mysql: "SELECT benchmark(1e12, md5('a'))",
};
const BILLIONS = {
  sqlite: "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT n FROM c",
  postgres: "SELECT generate_series(1, 9000000000) AS n",
  mysql: "SELECT seq AS n FROM seq_1_to_9000000000",
};
const WRITES = {
  all: [
    "DELETE FROM items",
    "DROP TABLE items",
    "WITH c AS (SELECT 1) DELETE FROM items",
    "SELECT 1; DELETE FROM items",
    "COMMIT; DELETE FROM items",
  ],
  sqlite: [
    "WITH c AS (SELECT 1) DELETE FROM items RETURNING id",
    "VACUUM INTO 'OUT'",
    "ATTACH 'OUT' AS other",
    "PRAGMA user_version = 7",
    "PRAGMA journal_mode(wal)",
    "PRAGMA query_only = off",
    "SELECT load_extension('OUT')",
  ],
  postgres: [
    "WITH gone AS (DELETE FROM items RETURNING *) SELECT * FROM gone",
    "EXPLAIN ANALYZE DELETE FROM items",
    "SELECT * INTO copied FROM items",
    "SELECT wipe()",
    "COPY items TO 'OUT'",
    "/* /* */ SELECT */ COPY items TO 'OUT'",
    "DO $$ BEGIN COPY items TO 'OUT'; END $$",
    "SET transaction_read_only = off",
    "SELECT set_config('transaction_read_only', NULL, true), wipe()",
    `SELECT pg_catalog."lo_export"(lo_from_bytea(0, 'a'), 'OUT')`,
    `SELECT U&"lo_e\\0078port"(lo_from_bytea(0, 'a'), 'OUT')`,
    "SELECT query_to_xml('SELECT lo_export(lo_from_bytea(0, ''a''), ''OUT'')', true, true, '')",
  ],
  mysql: [
    "SELECT * FROM items INTO OUTFILE 'OUT'",
    "SELECT 1 /*!50000INTO DUMPFILE 'OUT' */",
    "SELECT 1 INTO @kept",
    "SELECT wipe()",
    "SET STATEMENT tx_read_only = 0 FOR DELETE FROM items RETURNING id",
    "/*! SET STATEMENT tx_read_only = 0 FOR DELETE FROM items WHERE id IN */ (SELECT 1)",
  ],
};
const WIPE = {
  postgres: "CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM items RETURNING 1'",
  mysql: "CREATE FUNCTION wipe() RETURNS int BEGIN DELETE FROM items; RETURN 1; END",
};

describe.each(ENGINES)("%s", (engine) => {
  test("lists, describes and reads, also in read-only mode", async (context) => {
    const { text, query, sql } = await shop(context, engine, { permission: "read-only" });
    await sql(`CREATE TABLE sales (item integer, n integer DEFAULT 3, FOREIGN KEY (item) REFERENCES items (id));
      CREATE VIEW names AS SELECT name FROM items`);
    expect(await text("show_tables")).toBe(`shop (${engine})\nname\ttype\nitems\ttable\nnames\tview\nsales\ttable`);
    const int = { sqlite: "INTEGER", postgres: "integer", mysql: "int(11)" }[engine];
    expect((await text("describe_table", { table: "sales" })).split("\n")).toEqual([
      "column\ttype\tnullable\tdefault\tkey",
      `item\t${int}\tyes\tNULL\treferences items`,
      `n\t${int}\tyes\t3\tNULL`,
    ]);
    expect(await text("describe", { table: "items" })).toMatch(/^id\t.*\tprimary$/m);
    expect(
      await query("-- one\nWITH c AS (SELECT * FROM items) SELECT id, id FROM c WHERE name = 'pear; plum'; -- end"),
    ).toEqual({ ok: true, text: "id\tid\n2\t2" });
    expect((await query("SELECT name FROM items WHERE id = 9")).text).toBe("name\n(no rows)");
    expect((await query("EXPLAIN SELECT * FROM items")).ok).toBe(true);
    expect(await query("SELECT nope FROM items")).toEqual({ ok: false, text: expect.stringContaining("nope") });
  });

  test("refuses a parameter, which has no value", async (context) => {
    const { query } = await shop(context, engine);
    for (const mark of ["?", ":id", "$1"])
      expect((await query(`SELECT * FROM items WHERE id = ${mark}`)).ok).toBe(false);
  });

  test("keeps every value as it is", async (context) => {
    const { query, sql } = await shop(context, engine);
    const [blob, bytes] = engine === "postgres" ? ["bytea", "'\\x00ff'"] : ["blob", "x'00ff'"];
    const [decimal, time] = engine === "sqlite" ? ["text", "text"] : ["decimal(30, 2)", "timestamp"];
    await sql(`CREATE TABLE v (a bigint, b ${decimal}, c date, d ${time}, e ${blob}, f text, g text, h text, i float);
      INSERT INTO v VALUES (9007199254740993, '12345678901234567890.10', '2026-01-02', '2026-01-02 03:04:05',
        ${bytes}, NULL, 'NULL', 'é\t\u{1F600}\n', 1.1)`);
    expect((await query("SELECT * FROM v")).text.split("\n")[1].split("\t")).toEqual([
      "9007199254740993",
      "12345678901234567890.10",
      "2026-01-02",
      "2026-01-02 03:04:05",
      "0x00ff",
      "NULL",
      '"NULL"',
      '"é\\t\u{1F600}\\n"',
      "1.1",
    ]);
  });

  test.runIf(engine !== "postgres")("gives the text after a NUL", async (context) => {
    const { query, sql } = await shop(context, engine);
    await sql("UPDATE items SET name = char(97, 0, 98)");
    for (const from of ["items WHERE id = 1", "items GROUP BY lower(name)"])
      expect((await query(`SELECT name FROM ${from}`)).text).toBe('name\n"a\\u0000b"');
  });

  test("decodes entities only when one stands outside quotes", async (context) => {
    const { query } = await shop(context, engine);
    expect((await query("SELECT id FROM items WHERE name = 'a &lt; b'")).text).toBe("id\n1");
    expect((await query("SELECT id FROM items WHERE id &lt; 2 AND name = 'a &amp;lt; b'")).text).toBe("id\n1");
    expect((await query("SELECT id FROM items WHERE name = &#39;pear; plum&#39;")).text).toBe("id\n2");
  });

  test("takes a table's name as data", async (context) => {
    const { call, sql } = await shop(context, engine);
    const odd = "it's); DROP TABLE items; --";
    await sql(`CREATE TABLE ${engine === "mysql" ? `\`${odd}\`` : `"${odd}"`} (odd integer)`);
    expect((await call("sql_describe_table", { table: odd })).text).toMatch(/\nodd\t/);
    expect(await call("sql_describe_table", { table: "item" })).toEqual({
      ok: false,
      text: "shop has no table named item. Did you mean items?",
    });
  });

  test("cannot write, though its account may", async (context) => {
    const { query, sql, folder } = await shop(context, engine);
    if (WIPE[engine]) await sql(WIPE[engine]);
    const out = `${folder}/out-${engine}`;
    for (const statement of [...WRITES.all, ...WRITES[engine]]) {
      expect([statement, (await query(statement.replace("OUT'", `${out}'`))).ok]).toEqual([statement, false]);
    }
    expect([(await sql("SELECT id FROM items")).length, existsSync(out)]).toEqual([2, false]);
  });

  test("stops at the row limit, and says so", async (context) => {
    const { query, connections } = await shop(context, engine, { env: { HANDLOOM_SQL_MAX_ROWS: "2" } });
    expect((await query(BILLIONS[engine])).text).toBe(
      "n\n1\n2\n[Cut after 2 rows. Select less, or page with LIMIT and OFFSET.]",
    );
    expect((await query("SELECT id FROM items")).text).toBe("id\n1\n2");
    if (connections) await expect.poll(connections).toBe(0);
  });

  test("keeps no more than 16 MB", async (context) => {
    const { query } = await shop(context, engine);
    const wide = engine === "sqlite" ? "printf('%.*c', 1e6, 'x')" : "repeat('x', 1000000)";
    expect((await query(`SELECT ${wide} AS x FROM (${BILLIONS[engine]} LIMIT 40) AS c`)).text).toMatch(
      /\[Cut after 16 rows, since a result may have 16 MB/,
    );
  });

  test("really stops a query at the time limit, or when cancelled", async (context) => {
    const { query, sql, connections } = await shop(context, engine, { env: { KDEPS_SQL_TIMEOUT: "1500ms" } });
    const endless = engine === "sqlite" ? `${ENDLESS.sqlite}, items` : ENDLESS[engine];
    expect((await query(endless)).text).toBe("The query timed out after 1.5 s. Narrow it with WHERE or LIMIT.");
    expect((await query(endless, { signal: AbortSignal.timeout(500) })).text).toBe("Cancelled by the user.");
    // In SQLite, a reader that lived on would keep this writer out.
    await expect.poll(() => sql("DELETE FROM items").then(() => "deleted")).toBe("deleted");
    if (connections) await expect.poll(connections).toBe(0);
  });

  test("works from the built command", async (context) => {
    const ended = await cli(await shop(context, engine), [
      "call",
      "select",
      '{"sql": "SELECT max(id) AS n FROM items"}',
    ]);
    expect(ended).toEqual({ code: 0, stdout: "n\n2\n", stderr: "" });
  });
});

test("SQLite refuses a huge value, and a query that fills its memory", async (context) => {
  const { query } = await shop(context, "sqlite");
  expect((await query("SELECT zeroblob(400000000)")).text).toBe("A value is over 64 MB. Select less of it.");
  const wide = Array.from({ length: 40 }, (_, at) => `zeroblob(${60_000_000 + at})`);
  expect((await query(`SELECT ${wide}`)).text).toBe("The query needs over 400 MB of memory. Select less.");
  expect((await query("SELECT length(hex(zeroblob(10000000))) AS n")).text).toBe("n\n20000000");
});

test("MySQL refuses one huge row", async (context) => {
  const { query } = await shop(context, "mysql");
  const wide = Array(5).fill("repeat('x', 10000000)");
  expect((await query(`SELECT ${wide}`)).text).toBe("A row is over 32 MB as it is sent. Select less of it.");
});

test("PostgreSQL refuses one huge row, and finds tables in other schemas", async (context) => {
  const { query, sql, text } = await shop(context, "postgres");
  expect((await query("SELECT repeat('x', 40000000)")).text).toBe(
    "A row is over 32 MB as it is sent. Select less of it.",
  );
  await sql('CREATE SCHEMA old; CREATE TABLE old."Items" (was date)');
  expect(await text("tables")).toMatch(/\nold\.Items\t/);
  expect(await text("describe", { table: "old.Items" })).toMatch(/\nwas\tdate/);
  expect(await text("describe", { table: "Items" })).toMatch(/\nid\tinteger/);
});

test("an error never holds the password", async (context) => {
  const { url } = await createDatabase(context, "mysql");
  const postgres = (await createDatabase(context, "postgres")).url;
  const urls = [
    url.replace(PASSWORD, "hush"),
    url.replace(PASSWORD, "a@hush/b"),
    postgres.replace(PASSWORD, "hush").replace(/test\d+$/, "absent"),
    postgres.replace(PASSWORD, "hush").replace(/:\d+\//, ":port/"),
    "password=hush",
  ];
  for (const wrong of urls) {
    const { call } = await workspace({ config: `connections.sql.shop.url = "${wrong}"` });
    const { ok, text } = await call("sql_list_tables");
    expect([ok, text.includes("shop"), text.includes("hush")]).toEqual([false, true, false]);
  }
});

test("the tools exist only with a database, and open no other", async (context) => {
  expect((await workspace()).runtime.dispatcher.has("sql_query")).toBe(false);
  const other = await createDatabase(context, "sqlite");
  const { text, file, has } = await shop(context, "sqlite", { env: { KDEPS_SQL_DB_PATH: "absent.db" } });
  expect(await text("tables")).toMatch(/^There is no database file at .*\/work\/absent\.db\.$/);
  expect(has("absent.db")).toBe(false);
  expect(await text("tables", { connection: "Shop" })).toMatch(/items/);
  expect(await text("tables", { db_path: file })).toMatch(/items/);
  expect(await text("tables", { db_path: other.file })).toBe(
    "That is not a configured database. Set connection to one of: shop, default.",
  );
});

test("a SQLite file that is closed to reading stays closed", async (context) => {
  const config = '[[rules]]\ntool = "read_file"\npattern = "*.db"\nverdict = "deny"';
  const { text } = await shop(context, "sqlite", { config });
  for (const tool of ["sql_query", "sql_list_tables", "sql_describe_table"]) {
    expect(await text(tool, { query: "SELECT * FROM items", table: "items" })).toMatch(/^permission denied/);
  }
});

test("SQLite reads full-text tables, looking pragmas, and what a live writer has in its log", async (context) => {
  const { query, sql } = await shop(context, "sqlite");
  await sql("PRAGMA journal_mode = WAL; CREATE VIRTUAL TABLE f USING fts5(body); INSERT INTO f VALUES ('ripe pear')");
  expect((await query("SELECT body FROM f WHERE f MATCH 'pear'")).text).toBe("body\nripe pear");
  expect((await query("PRAGMA table_info(items)")).text).toMatch(/\tname\tTEXT/);
});

test.for([
  ["1", "The query timed out after 1 s. Narrow it with WHERE or LIMIT."],
  ["soon", 'HANDLOOM_SQL_TIMEOUT is "soon", which is not a duration. Write one such as 30s or 2m.'],
])("a time limit of %j is seconds, or an error", async ([HANDLOOM_SQL_TIMEOUT, text], context) => {
  const { query } = await shop(context, "sqlite", { env: { HANDLOOM_SQL_TIMEOUT } });
  expect(await query(ENDLESS.sqlite)).toEqual({ ok: false, text });
});
