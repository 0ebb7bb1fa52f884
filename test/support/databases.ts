import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DatabaseSync } from "@photostructure/sqlite";
import mysql from "mysql2/promise";
import pg from "pg";
import { afterAll, onTestFinished } from "vitest";
import { findProgram, missing } from "./programs.js";

export const ENGINES = ["sqlite", "postgres", "mysql"];
export const PASSWORD = "dummy-pw";

/** Neither server runs as root. */
const ACCOUNT = process.getuid() === 0 ? { uid: 65_534, gid: 65_534 } : {};
const POSTGRES = "/usr/lib/postgresql";

const SERVERS = {
  postgres: {
    programs: ["initdb", "postgres"],
    install: (data) => ["-D", data, "-U", "admin", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"],
    serve: (data, port) => ["-D", data, "-p", port, "-h", "127.0.0.1", "-k", "", "-F"],
    stop: "SIGQUIT",
    system: "postgres",
    async connect(url) {
      const client = new pg.Client(url).on("error", () => {});
      await client.connect();
      return { end: () => client.end(), sql: async (text) => [await client.query(text)].flat().at(-1).rows };
    },
  },
  mysql: {
    programs: ["mariadb-install-db", "mariadbd"],
    install: (data) => [
      "--no-defaults",
      `--datadir=${data}`,
      "--auth-root-authentication-method=normal",
      "--skip-test-db",
      "--skip-name-resolve",
      "--innodb-log-file-size=4M",
    ],
    serve: (data, port) => [
      "--no-defaults",
      `--datadir=${data}`,
      `--socket=${data}/socket`,
      `--port=${port}`,
      "--bind-address=127.0.0.1",
      "--skip-name-resolve",
      "--character-set-server=utf8mb4",
      "--innodb-log-file-size=4M",
      "--innodb-flush-log-at-trx-commit=0",
    ],
    stop: "SIGKILL",
    system: "mysql",
    setUp: `CREATE USER admin@'127.0.0.1' IDENTIFIED BY '${PASSWORD}'; GRANT ALL ON *.* TO admin@'127.0.0.1'`,
    async connect(url) {
      const client = await mysql.createConnection({ uri: url.replace(/admin:.*@/, "root@"), multipleStatements: true });
      return { end: () => client.end(), sql: async (text) => (await client.query(text))[0] };
    },
  },
};

function locate(name) {
  const versions = existsSync(POSTGRES) ? readdirSync(POSTGRES).map((version) => join(POSTGRES, version, "bin")) : [];
  return findProgram(name, { PATH: [process.env.PATH, "/usr/sbin", ...versions].join(":") });
}

export async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return String(port);
}

async function startServer(engine, folder, cleanUps) {
  const { programs, install, serve, stop, system, setUp, connect } = SERVERS[engine];
  const [installer, server] = programs.map(locate);
  const data = join(folder, engine);
  const options = { ...ACCOUNT, cwd: folder, env: { PATH: process.env.PATH, HOME: folder, TMPDIR: folder } };
  execFileSync(installer, install(data), { ...options, stdio: "pipe" });
  const port = await freePort();
  const urlOf = (database) => `${engine}://admin:${PASSWORD}@127.0.0.1:${port}/${database}`;
  let child = null;
  let admin = null;

  async function start() {
    child = spawn(server, serve(data, port), { ...options, stdio: "ignore" });
    while (!admin) {
      if (child.exitCode !== null) throw new Error(`${server} exited with ${child.exitCode}`);
      admin = await connect(urlOf(system)).catch(() => sleep(50));
    }
  }

  async function crash() {
    await admin?.end();
    admin = null;
    if (child.kill(stop)) await once(child, "exit");
  }

  cleanUps.push(crash);
  await start();
  if (setUp) await admin.sql(setUp);
  return { urlOf, data, start, crash, sql: (text) => admin.sql(text) };
}

/**
 * Call it once in a test file. It gives a maker of empty databases, on real servers that start when first needed and
 * with an account that may do anything. `sql` reaches a database directly; the servers can write to `folder`.
 */
export function useDatabases() {
  const folder = mkdtempSync("/var/tmp/handloom-databases-");
  chmodSync(folder, 0o777);
  const servers = {};
  const cleanUps = [];
  let count = 0;
  afterAll(async () => {
    for (const cleanUp of cleanUps) await cleanUp();
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  });

  return async (context, engine, clauses = "") => {
    const name = `test${++count}`;
    if (engine === "sqlite") {
      const file = join(folder, `${name}.db`);
      const database = new DatabaseSync(file);
      onTestFinished(() => database.close());
      const sql = async (text) => (/^SELECT/.test(text) ? database.prepare(text).all() : database.exec(text));
      return { url: `sqlite://${file}`, file, folder, sql };
    }
    for (const program of SERVERS[engine].programs) if (!locate(program)) missing(context, program);
    servers[engine] ??= startServer(engine, folder, cleanUps);
    const server = await servers[engine];
    await server.sql(`CREATE DATABASE ${name} ${clauses}`);
    const url = server.urlOf(name);
    const { sql, end } = await SERVERS[engine].connect(url);
    onTestFinished(end);
    const others = {
      postgres: `SELECT 1 FROM pg_stat_activity WHERE datname = '${name}' AND application_name = 'handloom'`,
      mysql: `SELECT 1 FROM information_schema.processlist WHERE db = '${name}' AND user = 'admin'`,
    };
    return { url, folder, sql, server, connections: async () => (await server.sql(others[engine])).length };
  };
}
