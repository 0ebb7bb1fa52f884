import { expect, onTestFinished, test } from "vitest";
import { scratch } from "../../../../test/support/scratch.js";
import { openSqlite } from "../../../host/store/sqlite.js";
import { MIGRATIONS } from "./migrations.js";
import { clear, forget, put } from "./sources.js";
import { withNearSpellings } from "./words.js";

const source = (name, text) => ({ name, stamp: "1", document: { format: "text", parts: [{ text }] } });

test.each([1, 2])("an index of format %i keeps its spellings, and they follow every later change", async (format) => {
  const file = scratch().path("words.db");
  const old = await openSqlite(file, MIGRATIONS.slice(0, format));
  old.run("INSERT INTO sources VALUES (1, '/a', '1', NULL)");
  old.run("INSERT INTO passages VALUES (1, x'01', 'harbour', '')");
  old.run("INSERT INTO places VALUES (1, 1, 1, NULL)");
  if (format === 2)
    for (const table of ["stems", "spellings"]) old.run(`INSERT INTO ${table} (rowid, text) VALUES (1, 'harbour')`);
  old.close();
  const db = await openSqlite(file, MIGRATIONS);
  onTestFinished(db.close);
  const near = () => withNearSpellings(db, ["harbor"], 2).slice(1);

  expect(near()).toEqual(["harbour"]);
  put(db, [source("/b", "harbors")]);
  expect(near()).toEqual(["harbors", "harbour"]);
  // The first takes the id of a passage that was spelled, and goes before it is spelled itself.
  for (const text of ["barber", "arbor"]) {
    forget(db, ["/b"]);
    put(db, [source("/b", text)]);
  }
  expect(near()).toEqual(["arbor", "harbour"]);
  clear(db);
  put(db, [source("/c", "harder")]);
  expect(near()).toEqual(["harder"]);
  expect(db.all("PRAGMA integrity_check")).toEqual([{ integrity_check: "ok" }]);
});
