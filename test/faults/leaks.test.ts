import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readProcFile } from "../../src/host/processes/tree.js";
import { cli } from "../support/cli.js";
import { needSandbox, scratch } from "../support/scratch.js";
import { serve } from "../support/server.js";
import { range, report, startToolbox } from "./support.js";

const CALLS_A_LAP = 50;
const [WARM_LAPS, LAPS] = [4, 20];
/** A leak of 300 bytes a call is over this. */
const MAX_GROWTH_BYTES = 300_000;

/** Those that have this scratch HOME, and the reapers, which have no environment but are the toolbox's children. */
function processesOf({ home }, { pid: toolbox }) {
  const isOurs = (pid) =>
    readProcFile(pid, "environ").includes(home) || readProcFile(pid, "status").includes(`PPid:\t${toolbox}\n`);
  return readdirSync("/proc").filter((pid) => /^\d+$/.test(pid) && Number(pid) !== toolbox && isOurs(pid));
}

function jobFilesOf({ home }) {
  return readdirSync(join(home, ".handloom/jobs"), { recursive: true }).filter((name) => name.includes("."));
}

async function runLap({ call, cancel }, lap, origin) {
  const failures = [
    await call("bash_exec", { command: "echo oops >&2; exit 3" }),
    await call("bash_exec", { command: "sleep 600", timeout_ms: 20 }),
    await cancel("bash_exec", { command: "echo begun; sleep 600" }),
    await call("read_file", { file_path: "missing.txt" }),
    await call("run_javascript", { code: "throw new Error('no')" }),
    await call("web_fetch", { url: `${origin}/missing` }),
  ];
  const successes = [
    await call("bash_exec", { command: "sleep 600", background: true }),
    await call("bash_job_kill", { job_id: lap + 1 }),
  ];
  for (const step of range(4)) {
    const [id, file_path] = [`${lap}.${step}`, `file${step}.txt`];
    successes.push(
      await call("write_file", { file_path, content: `old ${id}\n`.repeat(200) }),
      await call("edit_file", { file_path, old_string: "old", new_string: "new", replace_all: true }),
      await call("read_file", { file_path }),
      await call("search_local", { query: id }),
      await call("list_files", {}),
      await call("bash_exec", { command: `cat ${file_path}; echo ${id} > made.txt` }),
      await call("run_javascript", { code: `return "${id}".repeat(1000)` }),
      await call("calculator", { expression: `${id} * 3` }),
      await call("kv_set", { key: "key", value: id }),
      await call("http_request", { url: `${origin}/${id}` }),
    );
  }
  successes.push(await call("web_fetch", { url: `${origin}/${lap}` }), await call("bash_exec", { command: "true" }));
  expect([...failures.filter(({ ok }) => ok), ...successes.filter(({ ok }) => !ok)]).toEqual([]);
  expect(failures.length + successes.length).toBe(CALLS_A_LAP);
}

test("1,000 calls leak no process, descriptor, file or memory", { timeout: 300_000 }, async (context) => {
  context.skip(process.platform !== "linux", "it reads /proc");
  const origin = await serve(({ url }, response) => {
    response.writeHead(url === "/missing" ? 404 : 200, { "content-type": "text/html" });
    response.end(`<h1>${url}</h1>${"<p>Some text.</p>".repeat(100)}`);
  });
  const space = scratch();
  space.configure(`[tools.web]\nallow_hosts = ["${new URL(origin).host}"]`);
  const toolbox = startToolbox(space);
  const measure = async () => ({
    ...(await toolbox.measure()),
    processes: processesOf(space, toolbox.child).length,
    files: jobFilesOf(space).length,
  });

  for (const lap of range(WARM_LAPS)) await runLap(toolbox, lap, origin);
  const before = await measure();
  for (const lap of range(LAPS)) await runLap(toolbox, WARM_LAPS + lap, origin);

  // What was told to end takes a moment.
  await expect.poll(async () => (await measure()).processes).toBeLessThanOrEqual(before.processes);
  await expect.poll(async () => (await measure()).descriptors).toBeLessThanOrEqual(before.descriptors);
  const after = await measure();
  report("leaks", { before, after });
  expect(after.heap - before.heap).toBeLessThan(MAX_GROWTH_BYTES);

  await toolbox.close();
  await expect.poll(() => processesOf(space, toolbox.child)).toEqual([]);
  // Each job keeps its record, its two logs, its exit code and why it stopped.
  expect(jobFilesOf(space)).toHaveLength((WARM_LAPS + LAPS) * 5);
});

test.for(["idle", "in a command"])(
  "a kill -9 while %s leaves no process, and no file for long",
  async (when, context) => {
    context.skip(process.platform !== "linux", "it reads /proc");
    // Only a kept sandbox has files while it is idle.
    if (when === "idle") needSandbox(context);
    const space = scratch();
    const { call, child } = startToolbox(space);
    await call("bash_exec", { command: "true" });
    if (when !== "idle") {
      void call("bash_exec", { command: "setsid sleep 600 & trap '' TERM; touch begun; sleep 600" });
      await expect.poll(() => space.has("begun")).toBe(true);
    }
    expect(processesOf(space, child)).not.toEqual([]);
    child.kill("SIGKILL");
    await expect.poll(() => processesOf(space, child)).toEqual([]);

    space.sh("touch -d '2 hours ago' ~/.handloom/jobs/*/*");
    await cli(space, ["call", "list_files"]);
    expect(jobFilesOf(space)).toEqual([]);
  },
);
