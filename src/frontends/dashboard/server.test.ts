import { join } from "node:path";
import { expect, test } from "vitest";
import { cli } from "../../../test/support/cli.js";
import { dashboard } from "../../../test/support/dashboard.js";
import { scratch } from "../../../test/support/scratch.js";
import { respond, workflowFiles } from "../../../test/support/workflows.js";
import { enlist } from "../../features/browser/live.js";
import { profileFolder, saveCookies } from "../../features/browser/profiles.js";
import { createStore } from "../../host/store/store.js";

const BROWSER = "/api/v1/browser";
const POST = { method: "POST", json: {} };
const DELETE = { method: "DELETE" };
const exec = (command) => ({ exec: { command } });

test("every path needs the token, a loopback Host and the page's own Origin", async () => {
  const space = scratch(workflowFiles("w", { write: exec("touch ran") }));
  const { send, link, get } = await dashboard(space, ["w"]);
  const refusals = [
    [401, { token: "" }],
    [401, { token: "wrong" }],
    [403, { headers: { host: `rebound.test:${link.port}` } }],
    [403, { headers: { host: `127.0.0.1.rebound.test:${link.port}` } }],
    [403, { headers: { origin: "http://other.test" } }],
    [403, { headers: { origin: "http://127.0.0.1:1" } }],
    [403, { headers: { origin: "null" } }],
  ];
  const requests = [["/"], ["/page.js"], ["/api/sessions"], [`${BROWSER}/config`], ["/api/workflows/w/run", POST]];
  for (const [path, request] of requests) {
    for (const [status, options] of refusals)
      expect((await send(path, { ...request, ...options })).status).toBe(status);
  }
  expect((await get("/api/workflows"))[0].run).toBeUndefined();

  const page = await send(`/${link.search}`, {
    token: "",
    headers: { host: "localhost:9", origin: "http://localhost:9" },
  });
  expect([link.hostname, page.status, page.headers["set-cookie"]]).toEqual(["127.0.0.1", 200, undefined]);
  expect(page.headers["content-security-policy"]).toMatch(/^default-src 'none'; script-src 'self';/);
});

test("wrong requests and ports are refused with a reason, and the server goes on", async () => {
  const space = scratch(workflowFiles("w", { out: respond("hi") }));
  const { send, link } = await dashboard(space, ["w"]);
  const wrong = [
    [404, "/package.json"],
    [404, "/api/sessions/none"],
    [404, "/api/jobs/..%2F1/log"],
    [400, "/api/sessions/%ff"],
    [405, "/api/workflows/w/run"],
    [404, "/api/workflows/bash_exec/run", POST],
    [413, "/api/workflows/w/run", { ...POST, json: { input: "x".repeat(1_100_000) } }],
    [409, "/api/workflows/w/answer", { ...POST, json: { answer: "once" } }],
    [200, "/api/sessions"],
  ];
  for (const [status, path, options] of wrong)
    expect([path, (await send(path, options)).status]).toEqual([path, status]);
  expect(await cli(space, ["dashboard", "--port", link.port])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Choose another with --port"),
  });
  expect(await cli(space, ["dashboard", "--port", "x"])).toMatchObject({ code: 2 });
});

test("a run passes the gate, runs once at a time, and ends when cancelled or with the server", async () => {
  const files = {
    ...workflowFiles("all/slow", { wait: exec("sleep 60") }),
    ...workflowFiles("all/shut", { write: exec("touch ran") }),
  };
  const space = scratch(files);
  const { send, get, child, done } = await dashboard(space, ["all", "--deny", "shut"]);
  const runOf = (wanted) => async () => (await get("/api/workflows")).find(({ name }) => name === wanted).run;

  await send("/api/workflows/shut/run", POST);
  await expect
    .poll(runOf("shut"))
    .toMatchObject({ state: "failed", result: "permission denied: a rule denies this tool.", resources: [] });
  expect(space.has("ran")).toBe(false);

  await send("/api/workflows/slow/run", POST);
  await expect.poll(runOf("slow")).toMatchObject({ resources: [{ id: "wait", state: "running" }] });
  expect((await send("/api/workflows/slow/run", POST)).status).toBe(409);
  await send("/api/workflows/slow/run", DELETE);
  expect(await runOf("slow")()).toMatchObject({ state: "cancelled", resources: [{ state: "cancelled" }] });

  await send("/api/workflows/slow/run", POST);
  child.kill("SIGINT");
  expect(await done).toMatchObject({ code: 0 });
});

test("an agency's inner agents and a component have graphs and states of their own", async () => {
  const { send, get } = await dashboard(scratch(), [join(import.meta.dirname, "../../../examples")]);
  async function statesAfter(wanted, json) {
    const find = async () => (await get("/api/workflows")).find(({ name }) => name === wanted);
    await send(`/api/workflows/${wanted}/run`, { ...POST, json });
    await expect.poll(find).toMatchObject({ run: { state: "done" } });
    const { graphs, run } = await find();
    const stateOf = (agent, id) => run.resources.find((each) => each.agent === agent && each.id === id)?.state;
    return graphs.map(({ agent, resources }) => [agent, ...resources.map(({ id }) => stateOf(agent, id))]);
  }
  expect(await statesAfter("help-desk", { question: "Where is my refund?" })).toEqual([
    [undefined, "done", "done", "skipped", "done"],
    ["billing", "done"],
    ["technical", undefined],
  ]);
  expect(await statesAfter("slugify", { title: "A b" })).toEqual([[undefined, "done"]]);
});

test("a KV search reaches past the first page, and values are masked", async () => {
  const space = scratch({ ".env": "SHOP_TOKEN=dummy-value-123456" });
  const store = createStore(join(space.home, ".handloom"));
  const set = (key, value) => store.kv("default").set({ key, value, onlyIfAbsent: false, maxKeys: 1000 });
  for (let index = 0; index < 250; index++) await set(`key ${index}`, "plain");
  await set("last", "Größe dummy-value-123456");
  await store.close();
  const { get } = await dashboard(space);
  expect(await get("/api/kv")).toMatchObject({ entries: { length: 100 }, hasMore: true });
  expect(await get("/api/kv?search=GR%C3%96")).toMatchObject({
    entries: [{ key: "last", value: "Größe [redacted:SHOP_TOKEN]" }],
    hasMore: false,
  });
});

test("the browser routes answer 503 until the browser is enabled", async () => {
  const { send } = await dashboard(scratch());
  for (const [path, options] of [["profiles"], ["profiles/a"], ["profiles/a", DELETE], ["sessions"], ["config"]]) {
    expect(await send(`${BROWSER}/${path}`, options)).toMatchObject({
      status: 503,
      body: { error: "The browser is not configured. Set [browser] enabled = true." },
    });
  }
});

test("the browser routes list, show and delete", async () => {
  const space = scratch();
  space.configure('[browser]\nenabled = true\ncdp_url = "ws://127.0.0.1:1/?token=dummy"');
  const settings = await space.settings();
  const folder = profileFolder(settings, "a/b");
  await saveCookies(folder, [{ domain: "shop.test" }]);
  const browser = enlist(settings, { name: "a/b", tool_count: 9 }, folder);
  const { send, get } = await dashboard(space);

  const path = `${BROWSER}/profiles/a%2Fb`;
  const profile = await get(path);
  expect(profile).toMatchObject({ agent: "a/b", domain_count: 1, domains: ["shop.test"] });
  expect(await get(`${BROWSER}/profiles`)).toEqual({ profiles: [profile] });
  expect(await get(`${BROWSER}/sessions`)).toMatchObject({
    sessions: [{ name: "a/b", status: "starting", tool_count: 9 }],
  });
  const config = await get(`${BROWSER}/config`);
  expect([config.enabled, config.max_pages, config.cdp_url]).toEqual([true, 5, undefined]);

  const statusOf = async (options) => (await send(path, options)).status;
  expect(await statusOf(DELETE)).toBe(409);
  browser.remove();
  expect([await statusOf(DELETE), await statusOf(DELETE), await statusOf()]).toEqual([204, 404, 404]);
});
