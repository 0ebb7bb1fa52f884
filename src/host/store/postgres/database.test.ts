import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, statSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import pg from "pg";
import { expect, onTestFinished, test, vi } from "vitest";
import { useDatabases } from "../../../../test/support/databases.js";
import { needProgram } from "../../../../test/support/programs.js";
import { scratch } from "../../../../test/support/scratch.js";
import { createStore } from "../store.js";
import { createWaiters } from "../waiting.js";
import { createPostgres } from "./database.js";
import { MIGRATIONS } from "./migrations.js";

const database = useDatabases();
const NEXT = [...MIGRATIONS, "ALTER TABLE handloom_kv ADD COLUMN note text DEFAULT 'new'"];
const LOCK = { key: "k", value: "v", ttlMs: 60_000, onlyIfAbsent: true, maxKeys: 10 };
const IS_SECURE = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()";

function storeAt(url, waiters) {
  const store = createStore(scratch().home, url, undefined, waiters);
  onTestFinished(store.close);
  return store;
}

function readWith(migrations, url, sql) {
  const db = createPostgres(new URL(url), { migrations });
  onTestFinished(db.close);
  return db.read(sql);
}

/** A way to the database that `onSent` can disturb. It returns false to hold back what the client sent. */
async function relay(url, onSent) {
  const target = new URL(url);
  const port = Number(target.port);
  const server = createServer((client) => {
    const upstream = connect(port, "127.0.0.1").on("error", () => {});
    upstream.pipe(client.on("error", () => {}));
    client.on("data", (data) => onSent(String(data), client) && upstream.write(data));
    onTestFinished(() => void upstream.destroy());
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  target.port = server.address().port;
  return target.href;
}

test("replicas that race upgrade once and keep the rows, and an older one is then refused", async (context) => {
  const { url, sql } = await database(context, "postgres");
  await storeAt(url).kv("a").set(LOCK);
  await expect(readWith([...MIGRATIONS, "DROP TABLE handloom_kv; NOT SQL"], url, "")).rejects.toThrow("syntax error");
  const reads = await Promise.all([1, 2, 3, 4].map(() => readWith(NEXT, url, "SELECT key, note FROM handloom_kv")));
  expect(reads).toEqual(Array(4).fill([{ key: "k", note: "new" }]));
  await expect(storeAt(url).kv("a").delete("k")).rejects.toThrow(
    `The store was written by a newer Handloom (format ${NEXT.length}). Upgrade to open it.`,
  );
  expect(await sql("SELECT key FROM handloom_kv")).toEqual([{ key: "k" }]);
});

test("a plain role needs a schema to create in, and once the tables exist not even that", async (context) => {
  const { url, sql } = await database(context, "postgres");
  const kvOf = () => storeAt(url.replace("admin", "plain")).kv("a");
  await sql("CREATE ROLE plain LOGIN; REVOKE CREATE ON SCHEMA public FROM PUBLIC");
  const kv = kvOf();
  await expect(kv.set(LOCK)).rejects.toThrow("permission denied for schema public");
  await sql("CREATE SCHEMA plain; GRANT ALL ON SCHEMA plain TO plain");
  expect(await kv.set(LOCK)).toBe("stored");
  await sql("REVOKE CREATE ON SCHEMA plain FROM plain");
  expect(await kvOf().set(LOCK)).toBe("taken");
});

test("a database that cannot hold every character is refused", async (context) => {
  const { url } = await database(context, "postgres", "TEMPLATE template0 ENCODING 'LATIN1'");
  await expect(storeAt(url).kv("a").get("k")).rejects.toThrow("The store's database is not in UTF-8.");
});

test("a host whose clock is wrong neither takes a lock nor ends a session", async (context) => {
  const store = storeAt((await database(context, "postgres")).url);
  await store.kv("a").set(LOCK);
  await store.workflowSessions.update("w", "1", { a: 1 }, 60_000);
  const now = Date.now();
  vi.setSystemTime(now + 3_600_000);
  onTestFinished(() => void vi.useRealTimers());
  expect(await store.kv("a").set(LOCK)).toBe("taken");
  expect(await store.kv("a").isPast(now + 60_000)).toBe(false);
  expect(await store.workflowSessions.load("w", "1")).toEqual({ a: 1 });
});

test("writes clear the rows of expired sessions", async (context) => {
  const { url, sql } = await database(context, "postgres");
  const { workflowSessions } = storeAt(url);
  await workflowSessions.update("w", "old", {}, 0);
  await workflowSessions.update("w", "new", {}, 60_000);
  expect(await sql("SELECT id FROM handloom_workflow_sessions")).toEqual([{ id: "new" }]);
});

test("a commit whose answer is lost is reported, and not repeated", async (context) => {
  const { url } = await database(context, "postgres");
  let isArmed = false;
  const cutting = await relay(url, (sent, client) => {
    if (isArmed && sent.includes("COMMIT\0")) client.destroy();
    return true;
  });
  const kv = storeAt(cutting).kv("a");
  await kv.revision();
  isArmed = true;
  await expect(kv.set(LOCK)).rejects.toThrow("The write may or may not have been stored");
  isArmed = false;
  await expect.poll(kv.revision).toBe(1);
  expect((await kv.get("k")).value).toBe("v");
});

test("silence is waited for only so long, and a host that freezes in a write blocks nobody for good", async (context) => {
  const { url } = await database(context, "postgres");
  const mute = storeAt(await relay(url, () => false));
  let isFrozen = false;
  const freezing = await relay(url, (sent) => {
    isFrozen ||= sent.includes("INSERT INTO handloom_kv");
    return !isFrozen;
  });
  const failures = [mute, storeAt(freezing)].map((store) => store.kv("a").set(LOCK).catch(String));
  await expect.poll(() => isFrozen).toBe(true);
  expect(await storeAt(url).kv("a").set(LOCK)).toBe("stored");
  for (const failure of failures)
    expect(await failure).toMatch(/Cannot use the store at .*(timeout|terminated).*try again/);
});

test("TLS is chosen by the URL, and verify-full checks the certificate", async (context) => {
  const openssl = needProgram(context, "openssl");
  const { url, sql, server } = await database(context, "postgres");
  const secure = (options) => readWith(MIGRATIONS, `${url}?${options}`, IS_SECURE);
  await expect(secure("sslmode=require")).rejects.toThrow("The server does not support SSL connections");

  const request = "req -x509 -nodes -newkey rsa:2048 -subj /CN=db -keyout server.key -out server.crt";
  execFileSync(openssl, [...request.split(" "), "-addext", "subjectAltName=IP:127.0.0.1"], {
    cwd: server.data,
    stdio: "pipe",
  });
  const { uid, gid } = statSync(server.data);
  chownSync(join(server.data, "server.key"), uid, gid);
  await sql("ALTER SYSTEM SET ssl = on");
  await sql("SELECT pg_reload_conf()");
  await expect.poll(() => secure("sslmode=require")).toEqual([{ ssl: true }]);
  await expect(secure("sslmode=verify-full")).rejects.toThrow("self-signed certificate");
  expect(await secure(`sslmode=verify-full&sslrootcert=${server.data}/server.crt`)).toEqual([{ ssl: true }]);
});

test("a write that waits for a lock ends when its call is cancelled, and stores nothing", async (context) => {
  const { url } = await database(context, "postgres");
  const waiters = createWaiters();
  const kv = storeAt(url, waiters).kv("a");
  await kv.revision();
  const holder = new pg.Client(url);
  await holder.connect();
  await holder.query("BEGIN; LOCK handloom_kv");
  const write = waiters.during({ signal: AbortSignal.abort(), emit() {} }, () => kv.set(LOCK));
  await expect(write).rejects.toThrow("the wait for it was cancelled");
  await holder.end();
  expect(await kv.get("k")).toBeUndefined();
});
