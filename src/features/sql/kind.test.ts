import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { bareCall } from "../../../test/support/call.js";
import { ENGINES, useDatabases } from "../../../test/support/databases.js";
import { loadFiles, respond, workflowFiles } from "../../../test/support/workflows.js";
import { PermissionError } from "../../core/errors.js";

const createDatabase = useDatabases();

const filesOf = (spec) =>
  workflowFiles("w", {
    q: { sql: { connectionName: "main", ...spec } },
    out: respond({ q: "{{ output('q') }}" }, ["q"]),
  });

async function load(url, spec) {
  const { run, faults, box } = await loadFiles(filesOf(spec), { env: { KDEPS_SQL_CONNECTIONS_MAIN_CONNECTION: url } });
  return { box, faults, run: async (body?, options?) => (await run(body, options)).data.q };
}

async function notes(context, engine) {
  const database = await createDatabase(context, engine);
  await database.sql(
    "CREATE TABLE notes (id integer PRIMARY KEY, body text); INSERT INTO notes VALUES (1, 'a'), (2, 'b,\"c')",
  );
  const run = async (spec, body?, options?) => (await load(database.url, spec)).run(body, options);
  const ids = async () => (await database.sql("SELECT id FROM notes ORDER BY id")).map(({ id }) => id);
  return { ...database, run, ids };
}

const FRAGMENTS = ["'", '"', "`", "\\", "--", "/*", "*/", ";", "$1", "$$", "?", "{{ 1 }}", "\n", "' OR 1=1 --", "%"];
const hostile = fc
  .array(fc.oneof(fc.constantFrom(...FRAGMENTS), fc.string({ unit: "binary", maxLength: 4 })))
  .map((parts) => parts.join("").replaceAll("\0", ""));

describe.each(ENGINES)("%s", (engine) => {
  test("a value stays data wherever it stands", async (context) => {
    const { url, ids } = await notes(context, engine);
    const special = { sqlite: "'\\{{ v }}'", postgres: "$t$\\{{ v }}$t$", mysql: "'\\\\{{ v }}'" }[engine];
    const { run } = await load(url, {
      query: `SELECT {{ v }} AS bare, '{{ v }}' AS quoted, 'it''s {{ v }}? $1 {{ v }}' AS inside, "{{ v }}" AS twice,
        ${special} AS special, $1 AS param /* {{ v }} */ -- it's {{ v }}
        FROM notes WHERE id = 1 OR body = '-{{ v }}'`,
      params: ["get('v')"],
    });
    await fc.assert(
      fc.asyncProperty(hostile, async (v) => {
        const inside = `it's ${v}? $1 ${v}`;
        expect(await run({ v })).toEqual({ bare: v, quoted: v, inside, twice: v, special: `\\${v}`, param: v });
      }),
    );
    expect(await ids()).toEqual([1, 2]);
  });

  test("binds numbers, lists, nil and maps, and takes raw() or a whole block as code", async (context) => {
    const { run, sql } = await notes(context, engine);
    const list = "SELECT id FROM {{ raw(get('table')) }} WHERE id IN ({{ ids }}) ORDER BY id DESC LIMIT {{ n }}";
    expect(await run({ query: list }, { table: "notes", ids: [1, 2, 3], n: 1 })).toEqual({ id: 2 });
    expect((await run({ query: list }, { table: "notes", ids: [], n: 1 })).data).toEqual([]);
    await expect(run({ query: "SELECT id FROM {{ table }}" }, { table: "notes" })).rejects.toThrow(/syntax/);
    await run({ query: "{{ code }}" }, { code: "DELETE FROM notes" });
    await run(
      {
        query: "INSERT INTO notes VALUES (1, {{ get('no') }}), (2, {{ map }}), (3, $2), (4, $1)",
        params: ["2026/01/02", "'user'"],
      },
      { map: { a: [1] } },
    );
    expect((await sql("SELECT body FROM notes ORDER BY id")).map(({ body }) => body)).toEqual([
      null,
      '{"a":[1]}',
      "user",
      "2026/01/02",
    ]);
    await expect(run({ query: "SELECT $2", params: [1] })).rejects.toThrow("needs parameter 2, but has 1 value");
  });

  test("gives the format's outputs", async (context) => {
    const { run } = await notes(context, engine);
    const query = "SELECT id, body FROM notes ORDER BY id";
    const data = [
      { id: 1, body: "a" },
      { id: 2, body: 'b,"c' },
    ];
    expect(await run({ query })).toEqual({ rowsAffected: 2, data, columns: ["body", "id"] });
    expect(await run({ query, maxRows: 1 })).toEqual(data[0]);
    expect(await run({ query, format: "JSON" })).toBe(JSON.stringify(data));
    expect(await run({ query, format: "csv" })).toBe('body,id\na,1\n"b,""c",2\n');
    expect(await run({ query: "UPDATE notes SET body = 'z'" })).toEqual({
      rowsAffected: 2,
      lastInsertID: 0,
      success: true,
    });
    expect(
      await run({ query: "DELETE FROM notes WHERE id = 1; INSERT INTO notes VALUES (7, ';') RETURNING id;" }),
    ).toEqual({ id: 7 });
  });

  test("commits a transaction with a batch whole, or not at all", async (context) => {
    const { url, ids } = await notes(context, engine);
    const { run } = await load(url, {
      transaction: true,
      queries: [
        { query: "DELETE FROM notes WHERE id = $1", params: ["get('gone')"] },
        { query: "INSERT INTO notes VALUES ($1, $2)", paramsBatch: "{{ get('rows') }}" },
        { query: "SELECT count(*) AS n FROM notes" },
      ],
    });
    await expect(
      run({
        gone: 1,
        rows: [
          [3, "c"],
          [2, "again"],
        ],
      }),
    ).rejects.toThrow(/unique|duplicate/i);
    await expect(run({ gone: 1, rows: [3] })).rejects.toThrow("paramsBatch is not an array of arrays");
    expect(await ids()).toEqual([1, 2]);
    expect(
      await run({
        gone: 1,
        rows: [
          [3, "c"],
          [4, "d"],
        ],
      }),
    ).toEqual([{ rowsAffected: 1, lastInsertID: 0 }, [[], []], [{ n: 3 }]]);
    expect(await ids()).toEqual([2, 3, 4]);
  });

  test("rolls back at its timeout", async (context) => {
    const { run, ids, connections } = await notes(context, engine);
    const endless = {
      sqlite: "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT count(*) FROM c",
      postgres: "SELECT pg_sleep(600)",
      mysql: "SELECT benchmark(1e12, md5('a'))",
    }[engine];
    const queries = [{ query: "DELETE FROM notes" }, { query: endless }];
    await expect(run({ transaction: true, queries, timeout: "700ms" })).rejects.toThrow("sql timed out after 700 ms");
    if (connections) await expect.poll(connections).toBe(0);
    expect(await ids()).toEqual([1, 2]);
  });

  test("shares a few connections among many runs, and closes them with the runtime", async (context) => {
    const { url, ids, connections } = await notes(context, engine);
    const { run, box } = await load(url, {
      query: "INSERT INTO notes VALUES ({{ id }}, '')",
      pool: { maxConnections: 2 },
    });
    await Promise.all(Array.from({ length: 20 }, (_, index) => run({ id: index + 3 })));
    expect((await ids()).length).toBe(22);
    if (connections) expect(await connections()).toBe(2);
    await box.runtime.close();
    if (connections) await expect.poll(connections).toBe(0);
  });

  test("an idle connection does not keep the process alive", async (context) => {
    const { url } = await notes(context, engine);
    const { box } = await load(url, { query: "SELECT count(*) AS n FROM notes" });
    const script = `const { createToolbox } = await import("${new URL("../../../dist/index.js", import.meta.url)}");
      const toolbox = await createToolbox({ workflows: "." });
      console.log((await toolbox.call("w", {})).text);`;
    const options = { cwd: box.cwd, env: box.env, encoding: "utf8", timeout: 20_000 };
    expect(JSON.parse(execFileSync(process.execPath, ["--input-type=module", "-e", script], options))).toEqual({
      q: { n: 2 },
    });
  });
});

test("PostgreSQL takes typed literals, its ? operator and a parameter used twice", async (context) => {
  const { run } = await notes(context, "postgres");
  const query = `SELECT DATE '{{ day }}' + INTERVAL '{{ n }} days' AS due, '{"a": 1}'::jsonb ? 'a' AS has, E'\\t{{ n }}' AS tab
    FROM notes WHERE id = $1 OR $1 IS NULL`;
  expect(await run({ query, params: [1] }, { day: "2026-01-30", n: 3 })).toEqual({
    due: "2026-02-02 00:00:00",
    has: true,
    tab: "\t3",
  });
});

test("PostgreSQL takes numbers as numbers, and outlives a connection that the server ends", async (context) => {
  const { url, sql, connections } = await notes(context, "postgres");
  const { run } = await load(url, { query: "SELECT {{ a }} < {{ b }} AS less, 2 * {{ a }} AS twice" });
  expect(await run({ a: 9, b: 10 })).toEqual({ less: true, twice: 18 });
  await sql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'handloom'");
  await expect.poll(connections).toBe(0);
  expect(await run({ a: 1.25, b: 1 })).toEqual({ less: false, twice: "2.50" });
});

test("a server that refuses the connection fails the resource, as an unknown name does", async (context) => {
  const { url, run } = await notes(context, "postgres");
  const absent = await load(url.replace(/test\d+$/, "absent"), { query: "SELECT 1" });
  await expect(absent.run()).rejects.toThrow('Cannot connect to main: database "absent" does not exist.');
  const idle = await load(url.replace(/test\d+$/, "absent"), { queries: [{ query: "SELECT 1", paramsBatch: [] }] });
  expect(await idle.run()).toEqual([[]]);
  await expect(run({ connectionName: "mian", query: "SELECT 1" })).rejects.toThrow(/mian.*main/);
});

test("a SQLite file passes the gate for what is done to it, and no other file is reached", async (context) => {
  const { run, file, folder, ids } = await notes(context, "sqlite");
  const asked = [];
  async function authorize(access) {
    asked.push(access);
    if (access.writes) throw new PermissionError("no.");
  }
  const options = { call: bareCall({ authorize }) };
  await run({ query: "SELECT 1" }, {}, options);
  await expect(run({ query: "SELECT 1; DELETE FROM notes" }, {}, options)).rejects.toThrow("permission denied");
  expect([asked, await ids()]).toEqual([
    [{ reads: [file] }, { reads: [file], writes: [file] }],
    [1, 2],
  ]);
  for (const query of ["VACUUM INTO '{{ to }}'", "ATTACH '{{ to }}' AS other", `ATTACH '${folder}/x' AS other`]) {
    await expect(run({ query }, { to: `${folder}/x` })).rejects.toThrow("SQLite may not open other files");
  }
  expect((await run({ query: "VACUUM" })).success).toBe(true);
});

test("a SELECT opens a SQLite file for writing while a stopped writer's journal lies beside it", async (context) => {
  const { run, file } = await notes(context, "sqlite");
  writeFileSync(`${file}-journal`, "");
  const asked = [];
  await run({ query: "SELECT 1" }, {}, { call: bareCall({ authorize: async (access) => asked.push(access) }) });
  expect(asked).toEqual([{ reads: [file], writes: [file] }]);
});

test("SQLite runs triggers and named parameters, and keeps a database in memory between runs", async () => {
  const { run } = await load("sqlite:///:memory:", {
    query: `CREATE TABLE IF NOT EXISTS t (n);
      CREATE TRIGGER IF NOT EXISTS twice AFTER INSERT ON t BEGIN UPDATE t SET n = CASE WHEN 1 THEN n * 2 END; END;
      INSERT INTO t VALUES (:n + :n + ?); SELECT sum(n) AS n FROM t`,
    params: [1, 3],
  });
  expect([await run(), await run()]).toEqual([{ n: 10 }, { n: 30 }]);
});

test("rows are left out only where maxRows asks for it", async () => {
  const query = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT n FROM c";
  await expect((await load("sqlite://new.db", { query })).run()).rejects.toThrow("more than the 1000 rows that fit");
  expect((await (await load("sqlite://new.db", { query, maxRows: 1500 })).run()).data.length).toBe(1500);
});

test.each([0, 1, 2])("the format rows is a list of %i", async (count) => {
  const query = `SELECT value AS n FROM json_each('[7, 7]') LIMIT ${count}`;
  expect(await (await load("sqlite://new.db", { query, format: "rows" })).run()).toEqual(Array(count).fill({ n: 7 }));
});

test("validation names a missing query", async () => {
  expect((await load("", {})).faults).toContainEqual(expect.stringContaining("sql needs either query or queries"));
});
