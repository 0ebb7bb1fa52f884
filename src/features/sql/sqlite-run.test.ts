import { DatabaseSync } from "@photostructure/sqlite";
import { expect, test } from "vitest";
import { cellOf } from "./connection.js";
import { prepareStatement } from "./sqlite-run.js";

function open(encoding = "UTF-8") {
  const db = new DatabaseSync(":memory:");
  db.exec(`PRAGMA encoding = '${encoding}'; CREATE TABLE t (id INTEGER PRIMARY KEY, "a ""b" TEXT COLLATE NOCASE, c0);
    INSERT INTO t VALUES (1, 'é' || char(0) || 'z', 1.5), (2, '"B"', x'00ff'), (3, 'a', '007'), (4, NULL, 9007199254740993)`);
  return db;
}

const ONE = [1, "é\0z", 1.5];

test.each([
  ["SELECT * FROM t WHERE id = ? -- the first", [ONE]],
  ["VALUES (char(0, 97), ?);", [["\0a", 1]]],
  ["WITH c AS (SELECT * FROM t) SELECT * FROM c LIMIT ?", [ONE]],
  ["UPDATE t SET id = id WHERE id = ? RETURNING *", [ONE]],
  [
    'DELETE FROM t WHERE id = 1 returning max(id, ?) n, *, "a ""b" || \',\' AS b, * -- all',
    [[1, ...ONE, "é\0z,", ...ONE]],
  ],
  [
    'WITH n AS (SELECT 4 + ?) INSERT INTO t SELECT *, char(97, 0), \'x\' FROM n RETURNING t.id, "a ""b", c0',
    [[5, "a\0", "x"]],
  ],
])("a text with a NUL comes whole from %s", (sql, rows) => {
  for (const encoding of ["UTF-8", "UTF-16"]) expect(prepareStatement(open(encoding), sql)([1], 9).rows).toEqual(rows);
});

test.each([
  'SELECT c0, c0, "a ""b" FROM t WHERE id > 1 ORDER BY 3 DESC',
  "SELECT id FROM t ORDER BY -id LIMIT 2 OFFSET 1",
  "SELECT c0, max(id) FROM t GROUP BY id % 2 ORDER BY 2 DESC",
  'SELECT "a ""b" FROM t WHERE id = 3 UNION ALL SELECT 5 UNION ALL SELECT id FROM t ORDER BY 1 DESC',
  "SELECT id FROM t UNION ALL SELECT '007'",
  `SELECT json_object('a', id), '[1]' -> '$', json_quote('x'), '' FROM t`,
  "SELECT id, row_number() OVER (ORDER BY id DESC) FROM t",
  "UPDATE t SET c0 = 'x' WHERE id > 1 RETURNING rowid, json_array(c0), (SELECT count(*) FROM t), 'returning'",
  "PRAGMA table_info(t)",
  "EXPLAIN QUERY PLAN DELETE FROM t WHERE id = 1 RETURNING id",
])("%s gives the columns and rows that SQLite does", (sql) => {
  const plain = open().prepare(sql);
  plain.setReturnArrays(true);
  plain.setReadBigInts(true);
  const { columns, rows } = prepareStatement(open(), sql)([], 9);
  expect(columns).toEqual(plain.columns().map(({ name }) => name));
  expect(rows).toEqual(plain.all().map((row) => row.map(cellOf)));
});

test("a value that differs each time is worked out once", () => {
  const sql = "WITH c(n) AS (SELECT 1 UNION ALL SELECT 1 FROM c) SELECT iif(random() > 0, 'a', 1) FROM c";
  expect(new Set(prepareStatement(open(), sql)([], 200).rows.flat())).toEqual(new Set(["a", 1]));
});
