import { rmSync } from "node:fs";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { BIN, cli, launch } from "../../../test/support/cli.js";
import { useDatabases } from "../../../test/support/databases.js";
import { scratch } from "../../../test/support/scratch.js";
import { serve } from "../../../test/support/server.js";
import { respond, workflowFiles, workflowSpace } from "../../../test/support/workflows.js";
import { LongInt } from "../../core/index.js";
import { createToolbox } from "../../index.js";
import { createCodec } from "./codec.js";

const database = useDatabases();
const note = (line, requires = []) => ({ requires, exec: { command: `echo ${line} >> notes` } });

async function toolbox(resources, { config = "", env, ...options } = {}) {
  const space = scratch(workflowFiles("w", resources), env);
  space.configure(config);
  const box = await createToolbox({ cwd: space.cwd, env: space.env, ...options });
  return { space, box, [Symbol.asyncDispose]: box.close };
}

/** Notes each item and its idempotency key. `hold` may keep the answer back, or give a status. */
async function receiver(hold = () => 200) {
  const seen = [];
  const url = await serve(async (request, response) => {
    const item = await text(request);
    seen.push([item, request.headers["idempotency-key"]]);
    response.writeHead(await hold(item, seen)).end(item);
  });
  const headers = { "Idempotency-Key": "{{ info('idempotency_key') }}" };
  return { seen, httpClient: { method: "POST", url, data: "{{ item }}", headers } };
}

describe.for(["sqlite", "postgres"])("in %s", (engine) => {
  const envFor = async (context) =>
    engine === "sqlite" ? {} : { HANDLOOM_STORE: (await database(context, engine)).url };

  test("a worker finishes a killed run at once, with its first definition, and repeats only the item in flight", async (context) => {
    const { seen, httpClient } = await receiver((_, all) => (all.length === 3 ? new Promise(() => {}) : 200));
    const resources = {
      first: { after: ["set('id', 9007199254740993)"] },
      send: { requires: ["first"], items: [1, 2, 3, 4], httpClient },
      out: respond("{{ get('id') }} {{ len(get('send')) }}", ["send"]),
    };
    const space = scratch(workflowFiles("w", resources), await envFor(context));
    const { child, done } = launch(space, ["run", "w", "--input", "{}"]);
    await expect.poll(() => seen.length).toBe(3);
    child.kill("SIGKILL");
    await done;
    rmSync(space.path("w"), { recursive: true });
    const [{ id, status }] = JSON.parse((await cli(space, ["runs", "--json"])).stdout);
    expect(status).toBe("interrupted");

    const worker = launch(space, ["worker"]);
    await expect.poll(() => worker.output.stdout).toContain(`run=${id} workflow=w status=done`);
    expect(seen.map(([item]) => item).join()).toBe("1,2,3,3,4");
    expect([seen[2][1] === seen[3][1], new Set(seen.map(([, key]) => key)).size]).toEqual([true, 4]);
    const record = JSON.parse((await cli(space, ["runs", "show", id.slice(0, 8), "--json"])).stdout);
    expect(record.output).toBe("9007199254740993 4");
    expect(record.steps.map(({ key }) => key)).toEqual(expect.arrayContaining(["first", "send[3]", "out"]));
  });

  test("two workers fire a schedule once each time", async (context) => {
    const space = scratch(workflowFiles("w", { out: respond("x") }), await envFor(context));
    await cli(space, ["schedule", "add", "* * * * * *", "w", "--overlap", "allow"]);
    const workers = [launch(space, ["worker"]), launch(space, ["worker"])];
    await expect.poll(() => workers.every(({ output }) => output.stdout.includes("Working"))).toBe(true);
    const lines = () => workers.flatMap(({ output }) => output.stdout.match(/^.*status=done/gm) ?? []);
    const before = lines().length;
    await expect.poll(() => lines().length).toBeGreaterThan(before + 3);
    // The first is late, and may share its second with the next.
    const seconds = lines()
      .map((line) => line.slice(0, 19))
      .sort()
      .slice(1);
    expect(seconds).toEqual([...new Set(seconds)]);
  });

  test("each item waits for its own answer, and one that is rejected goes to onError", async (context) => {
    const sign = {
      items: ["a", "b"],
      concurrency: 2,
      approval: { message: "Pay {{ item }}?" },
      onError: { action: "continue", when: ["error.type == 'rejected'"], fallback: "{{ error.message }}" },
    };
    await using made = await toolbox({ sign }, { env: await envFor(context) });
    const { runs, workflows } = made.box;
    const { id, status, questions } = await workflows.run("w");
    expect([status, questions.map(({ text }) => text).sort()]).toEqual(["waiting", ["Pay a?", "Pay b?"]]);
    expect(await runs.reject(id, { question: "sign[1]?", note: "Too dear." })).toMatchObject({ status: "waiting" });
    expect((await runs.approve(id, { note: "Fine." })).output).toMatchObject([
      { note: "Fine." },
      "It was rejected. Too dear.",
    ]);
    await expect(runs.approve(id)).rejects.toThrow("no open question");
  });
});

test("a failed run is resumed from the item that failed, and a cancelled one cannot be approved", async () => {
  const { seen, httpClient } = await receiver((_, all) => (all.length === 2 ? 503 : 200));
  await using made = await toolbox({
    send: { items: [1, 2, 3], httpClient },
    sign: { requires: ["send"], approval: { message: "?" } },
  });
  const { runs, workflows } = made.box;
  const { id, error } = await workflows.run("w");
  expect(error).toContain("item 2 of 3");
  expect((await runs.resume(id)).status).toBe("waiting");
  expect(seen.map(([item]) => item).join()).toBe("1,2,2,3");
  await runs.cancel(id);
  await expect(runs.approve(id)).rejects.toThrow("Its status is cancelled");
});

test("a worker that is told to stop finishes its step and leaves the rest, and a cancel ends a step in flight", async () => {
  let release = (_status) => {};
  const held = new Promise((resolve) => {
    release = resolve;
  });
  const { seen, httpClient } = await receiver((item) => ({ 1: 503, 2: held, 3: new Promise(() => {}) })[item]);
  const space = scratch(
    workflowFiles("w", {
      sign: { approval: { message: "?", timeout: "1ms" }, onError: { action: "continue" } },
      send: { requires: ["sign"], items: [1, 2, 3], httpClient, onError: { action: "continue" } },
    }),
  );
  const [, id] = /run=(\S+)/.exec((await cli(space, ["run", "w", "--input", "{}"])).stderr);
  const first = launch(space, ["worker"]);
  await expect.poll(() => seen.length).toBe(2);
  first.child.kill();
  await sleep(500);
  release(200);
  expect([(await first.done).stdout, seen.length]).toEqual([expect.stringContaining("status=interrupted"), 2]);

  const second = launch(space, ["worker"]);
  await expect.poll(() => seen.map(([item]) => item).join()).toBe("1,2,3");
  await cli(space, ["runs", "cancel", id]);
  await expect.poll(() => second.output.stdout).toContain("status=cancelled");
});

test("an approval that nobody gives in time is a timeout", async () => {
  await using made = await toolbox({ sign: { approval: { message: "?", timeout: "200ms" } } });
  const { runs, workflows } = made.box;
  const { id } = await workflows.run("w");
  await expect.poll(async () => (await runs.show(id)).status).toBe("interrupted");
  expect((await runs.resume(id)).error).toContain("Nobody approved it");
});

test("a question of the gate parks the run, which keeps its flags for whoever answers", async () => {
  const space = scratch(
    workflowFiles("w", {
      one: note("one"),
      two: { requires: ["one"], exec: { command: "touch two" } },
      three: { requires: ["two"], exec: { command: "mkdir three" } },
    }),
  );
  space.configure('[[rules]]\ntool = "bash_exec"\npattern = "touch *"\nverdict = "ask"\n');
  const { code, stderr } = await cli(space, ["run", "w", "--input", "{}", "--deny", "bash_exec:mkdir *"]);
  expect([code, stderr, space.has("two")]).toEqual([3, expect.stringContaining("touch two"), false]);
  const answered = await cli({ ...space, cwd: space.home }, ["runs", "approve", /run=(\S+)/.exec(stderr)[1]]);
  expect([answered.code, answered.stderr]).toEqual([1, expect.stringContaining("a rule denies")]);
  expect([space.read("notes"), space.has("two"), space.has("three")]).toEqual(["one\n", true, false]);
});

test("a model's call parks too, and its commands cannot answer", async (context) => {
  const space = await workflowSpace({ sign: { approval: { message: "Send?" } }, send: note("sent", ["sign"]) });
  if (space.env.HANDLOOM_SANDBOX) context.skip("there is no sandbox");
  const { ok, details } = await space.callFully("w");
  expect([ok, details.status]).toEqual([false, "waiting"]);
  const attempt = await space.call("bash_exec", { command: `${process.execPath} ${BIN} runs approve ${details.run}` });
  expect([attempt.text, space.has("notes")]).toEqual([expect.stringContaining("runs.db"), false]);
  expect((await cli(space, ["runs", "approve", details.run])).code).toBe(0);
  expect(space.read("notes")).toBe("sent\n");
});

test("records are redacted, cut and pruned, and a failure is not pushed out by successes", async () => {
  const env = { SHOP_TOKEN: "dummy-9f8e7d6c5b4a" };
  const out = {
    validations: { required: ["n"] },
    ...respond({ token: "x", said: "{{ env('SHOP_TOKEN') }}", long: "{{ repeat('x', 99000) }}" }),
  };
  await using made = await toolbox({ out }, { env, config: "[runs]\nkeep = 2", workflows: "w" });
  const { runs, call } = made.box;
  await call("w", {});
  for (const n of [1, 2, 3, 4]) {
    await call("w", { n });
    await sleep(2);
  }
  const all = await runs.list();
  expect(all.map(({ status }) => status)).toEqual(["done", "done", "failed"]);
  const { input, output } = await runs.show(all[0].id);
  expect([input, output.token, output.said]).toEqual([{ n: 4 }, "[redacted]", "[redacted:SHOP_TOKEN]"]);
  expect(output.long).toMatch(/^x{3000,4000}… \(99000 characters\)$/);
});

test("a program gets a large result whole, as data", async () => {
  await using made = await toolbox({ out: respond({ long: "{{ repeat('x', 124000) }}" }) }, { workflows: "w" });
  const value = { long: "x".repeat(124_000) };
  const { text, details } = await made.box.call("w");
  expect([JSON.parse(text), details.value, (await made.box.workflows.run("w")).output]).toEqual([value, value, value]);
});

test("the library validates and serves", async () => {
  await using made = await toolbox({ out: respond("hi") });
  const { workflows } = made.box;
  made.space.put(workflowFiles("bad", { out: respond("x", ["none"]) }));
  made.space.put(
    workflowFiles("api", { out: respond("hi") }, { apiServer: { routes: [{ path: "/", public: true }] } }),
  );
  expect(await workflows.validate("w")).toEqual({ ok: true, names: ["w"], faults: [] });
  expect(await workflows.validate("bad")).toMatchObject({ ok: false, faults: [{ severity: "error", line: 3 }] });
  await expect(workflows.run("bad")).rejects.toThrow("There is no resource none");
  const { url, close } = await workflows.serve("api", { port: 0 });
  expect((await (await fetch(url)).json()).data).toBe("hi");
  await close();
});

test("a stored value comes back as it was, and holds no secret of the environment", () => {
  const codec = createCodec({ SHOP_TOKEN: "dummy-9f8e7d6c5b4a" });
  const value = {
    id: new LongInt("9007199254740993"),
    $is: "long",
    list: [Number.NaN, "a\0\u0001b", "Bearer dummy-9f8e7d6c5b4a"],
  };
  expect(codec.encode(value)).not.toContain("dummy");
  expect(codec.decode(codec.encode(value))).toEqual(value);
  expect(() => createCodec({}).decode(codec.encode(value))).toThrow("SHOP_TOKEN");
});
