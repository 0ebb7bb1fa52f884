import { renameSync } from "node:fs";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, onTestFinished, test } from "vitest";
import { scratch } from "../../../test/support/scratch.js";
import { createLookup } from "./sqlite-lookup.js";

function open(file, journal = "DELETE") {
  const db = new DatabaseSync(file);
  db.exec(
    `PRAGMA journal_mode = ${journal}; CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT); INSERT INTO t VALUES (1, 'a')`,
  );
  const lookup = createLookup(file);
  onTestFinished(() => Promise.all([lookup.close(), db.close()]));
  return { db, run: (text, ...values) => lookup.run({ text, values }, 10) };
}

test.each([
  "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n",
  "SELECT count(*) FROM t a, t b",
  "SELECT length(randomblob(900000000))",
  "SELECT * FROM none",
])("%s is left to a worker", (text) => {
  expect(open(scratch().path("a.db")).run(text)).toBeUndefined();
});

test.each(["DELETE", "WAL"])("with the journal %s, a lookup sees each change and keeps no writer out", (journal) => {
  const { db, run } = open(scratch().path("a.db"), journal);
  const find = () => run("SELECT * FROM t WHERE id = ?", 1);
  expect(find().rows).toEqual([[1, "a"]]);
  db.exec("UPDATE t SET name = 'b'");
  expect(find().rows).toEqual([[1, "b"]]);
  db.exec("ALTER TABLE t RENAME name TO title");
  expect((find() ?? find()).columns).toEqual(["id", "title"]);
  db.exec(
    "WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n LIMIT 50) INSERT INTO t SELECT i, 'x' FROM n",
  );
  expect(run("SELECT * FROM t").isCut).toBe(true);
  db.exec("DELETE FROM t");
  expect(find().rows).toEqual([]);
});

test("a file that was replaced is opened again", () => {
  const { path } = scratch();
  const { run } = open(path("a.db"));
  expect(run("SELECT name FROM t").rows).toEqual([["a"]]);
  open(path("b.db")).db.exec("UPDATE t SET name = 'b'");
  renameSync(path("b.db"), path("a.db"));
  expect(run("SELECT name FROM t").rows).toEqual([["b"]]);
});
