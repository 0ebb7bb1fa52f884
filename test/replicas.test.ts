// The built command on several "machines", each a folder and a home of its own, with one PostgreSQL.
import { expect, test } from "vitest";
import { cli } from "./support/cli.js";
import { dashboard } from "./support/dashboard.js";
import { PASSWORD, useDatabases } from "./support/databases.js";
import { scratch } from "./support/scratch.js";
import { calling, scriptedModel } from "./support/scripted-model.js";
import { serve, until } from "./support/serve.js";
import { respond } from "./support/workflows.js";

const database = useDatabases();
const NOTES = { out: { before: ["set(get('note'), true, 'session')"], ...respond("{{ session() }}") } };

function machine(url, toml = "") {
  const box = scratch({}, { SHARED: url });
  box.configure(`[store]\nurl = "\${SHARED}"\n${toml}`);
  const call = async (name, args = {}) => (await cli(box, ["call", name, JSON.stringify(args)])).stdout.trim();
  return { ...box, call };
}

test("two servers lose no acknowledged write when the database crashes under load", async (context) => {
  const { url, server } = await database(context, "postgres");
  const replicas = await Promise.all([1, 2].map(() => serve(NOTES, { env: { HANDLOOM_STORE: url } })));
  const note = (replica, id, name) =>
    replicas[replica].send(`/run?note=${name}`, { headers: { cookie: `kdeps_session_id=${id}` } });
  const acknowledged = { a: [], b: [], c: [], d: [] };
  const failures = [];
  let isLoaded = true;
  async function load(replica, id) {
    for (let n = 0; isLoaded; n++) {
      const name = `n${replica}x${n}`;
      const { status, body } = await note(replica, id, name);
      if (status === 200) acknowledged[id].push(name);
      else failures.push(`${replica} ${status} ${body.error.code}`);
    }
  }
  async function moreWrites() {
    const before = Object.values(acknowledged).flat().length;
    await until(() => expect(Object.values(acknowledged).flat().length).toBeGreaterThan(before + 100));
  }

  const clients = Object.keys(acknowledged).flatMap((id) => [load(0, id), load(1, id)]);
  for (const _ of [1, 2]) {
    await moreWrites();
    await server.crash();
    expect([(await note(0, "x", "n")).status, (await note(1, "x", "n")).status]).toEqual([503, 503]);
    expect((await replicas[0].send("/health")).status).toBe(200);
    await server.start();
  }
  await moreWrites();
  isLoaded = false;
  await Promise.all(clients);

  expect(new Set(failures)).toEqual(new Set(["0 503 SERVICE_UNAVAILABLE", "1 503 SERVICE_UNAVAILABLE"]));
  for (const [index, { child, done }] of replicas.entries()) {
    for (const [id, names] of Object.entries(acknowledged)) {
      const { data } = (await note(index, id, "last")).body;
      expect(names.filter((name) => !data[name])).toEqual([]);
    }
    child.kill("SIGTERM");
    const { code, stderr } = await done;
    expect([code, stderr.includes("Cannot use the store"), stderr.includes(PASSWORD)]).toEqual([0, true, false]);
  }
});

test("clones of a repository share facts and locks, which the dashboard shows", async (context) => {
  const { url } = await database(context, "postgres");
  const [one, two, stranger, named] = [
    machine(url),
    machine(url),
    machine(url),
    machine(url, 'project = "example.com/shop"'),
  ];
  one.sh("git init -q && git remote add origin git@example.com:shop.git");
  two.sh("git init -q && git remote add origin https://example.com/shop");
  const locks = await Promise.all([one, two].map(({ call }) => call("kv_set_nx", { key: "lock", value: "mine" })));
  expect(locks.sort()).toEqual(['{"acquired":false}', '{"acquired":true}']);
  await one.call("memory_save", { key: "port", value: "6543" });
  const lists = await Promise.all([two, named, stranger].map(({ call }) => call("memory_list")));
  expect(lists.map((list) => list === "port")).toEqual([true, true, false]);

  const { get, send } = await dashboard(two);
  expect((await get("/api/memory?search=PORT")).entries).toMatchObject([{ key: "port", value: "6543" }]);
  expect((await get("/api/kv")).entries).toMatchObject([{ key: "lock", value: "mine" }]);
  await send("/api/kv?key=lock", { method: "DELETE" });
  expect(await one.call("kv_get", { key: "lock" })).toBe('{"value":null}');
});

test("an agent works while the database is down, warns once, and gives the password to nobody", async (context) => {
  const { url, server } = await database(context, "postgres");
  await server.crash();
  context.onTestFinished(server.start);
  const box = machine(url);
  const model = await scriptedModel([
    calling("kv_get", { key: "k" }),
    calling("bash_exec", { command: "echo [$SHARED]" }),
  ]);
  const [run, doctor] = await Promise.all([cli(box, ["-p", "hello", ...model.flags]), cli(box, ["doctor"])]);
  const fault = `Cannot use the store at ${url.replace(/admin.*@/, "")} (connect ECONNREFUSED`;
  expect([run.code, run.stdout, run.stderr.match(/without saved facts/g)?.length]).toEqual([0, "done\n", 1]);
  expect(model.results()).toEqual([expect.stringContaining(fault), expect.stringContaining("[]")]);
  expect(doctor.stdout).toContain(`fail  store     ${fault}`);
  expect(JSON.stringify([run, doctor, model.requests])).not.toContain(PASSWORD);
});

test.each(["mysql://me:hush@127.0.0.1/db", "postgres://me:12#hush@127.0.0.1/db", "password=hush"])(
  "%s stops the start, and is not quoted",
  async (url) => {
    const box = machine(url);
    const { code, stderr } = await cli(box, ["tools"]);
    expect([code, stderr.split(". ")[0], stderr.includes("hush")]).toEqual([
      2,
      `handloom: ${box.home}/.handloom/config.toml: store.url is not a PostgreSQL URL`,
      false,
    ]);
  },
);

test("an empty URL, or that of an untrusted project, leaves the store in the home folder", async () => {
  const box = machine("");
  box.put({ ".handloom/config.toml": '[store]\nurl = "postgres:///db?host=./absent"' });
  expect(await cli(box, ["call", "kv_set", '{"key":"k","value":"v"}'])).toEqual({
    code: 0,
    stdout: '{"ok":true}\n',
    stderr: expect.stringContaining("is not trusted, so store.url is ignored"),
  });
});
