import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, truncateSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { bareCall } from "../../../test/support/call.js";
import { needProgram } from "../../../test/support/programs.js";
import { scratch } from "../../../test/support/scratch.js";
import { heartbeat, isBeating, openShell } from "../../../test/support/shell.js";
import { jobsFolder } from "./job-files.js";
import { pruneJobs } from "./prune.js";

const UNTIL_GO = "until [ -e go ]; do sleep 0.02; done";

test("a slow, a detached and a background command each become a job", async () => {
  const box = scratch();
  box.configure("[tools.bash]\nbackground_after_ms = 100\n");
  const { run, wait, shell } = await openShell(box);
  expect(shell.jobs.any()).toBe(false);
  const results = [
    await run(`echo before; ${UNTIL_GO}; echo after`),
    await run(`${UNTIL_GO}; exit 4`, {}, bareCall({ detach: AbortSignal.abort() })),
    await run(UNTIL_GO, { background: true }),
  ];
  expect(results).toMatchObject([1, 2, 3].map((jobId) => ({ status: "backgrounded", jobId })));
  expect([shell.jobs.any(), await shell.jobs.countRunning()]).toEqual([true, 3]);
  expect(await wait(1, 300)).toMatchObject({ job: { state: "running" }, stdout: "before\n" });

  box.put({ go: "" });
  expect(await wait(1)).toMatchObject({ job: { state: "done", code: 0 }, stdout: "before\nafter\n" });
  expect(await wait(2)).toMatchObject({ job: { state: "failed", code: 4 } });
});

test("numbers are unique across shells, and belong to one working folder", async () => {
  const box = scratch();
  const shells = await Promise.all([1, 2, 3].map(() => openShell(box)));
  const results = await Promise.all(shells.map(({ run }) => run("true", { background: true })));
  expect(results.map(({ jobId }) => jobId).sort()).toEqual([1, 2, 3]);
  const elsewhere = await openShell(box, { cwd: box.tmp });
  await expect(elsewhere.shell.jobs.kill(1)).rejects.toThrow("There is no job 1.");
});

test("a damaged record, or one of a later version, is passed over", async () => {
  const box = scratch();
  const folder = jobsFolder(await box.settings());
  box.put({ [`${folder}/1.json`]: "{", [`${folder}/2.json`]: '{"version":2}' });
  const { run, shell } = await openShell(box);
  await run("true", { background: true });
  expect(await shell.jobs.list()).toMatchObject([{ id: 3 }]);
});

/** Another Handloom, which runs these commands in turn. */
function startOwner(box, mode, requests) {
  const contents = `
    import { loadSettings } from "../../runtime/features.js";
    import { createPaths } from "../files/paths.js";
    import { createNetworkPolicy } from "../net/policy.js";
    import { createShell } from "./shell.js";
    import { bareCall } from "../../../test/support/call.js";
    loadSettings().then(async (settings) => {
      const network = async () => createNetworkPolicy({ settings, ruled: () => [], approvals: { values: async () => [] } });
      const shell = createShell({ settings, paths: createPaths(settings), mode: () => "${mode}", withheld: [], network });
      for (const request of ${JSON.stringify(requests)}) await shell.run(request, bareCall());
    });`;
  const outfile = join(box.root, "owner.cjs");
  const define = { "import.meta.url": JSON.stringify(new URL("../../core/build.ts", import.meta.url)) };
  buildSync({ stdin: { contents, resolveDir: import.meta.dirname }, outfile, define, bundle: true, platform: "node" });
  const owner = spawn(process.execPath, [outfile], { cwd: box.cwd, env: box.env, stdio: "inherit" });
  onTestFinished(() => void owner.kill());
  return owner;
}

test.for(["workspace-write", "danger-full-access"])(
  "in %s, kill -9 ends the foreground, and jobs keep their exit code and time limit",
  async (mode, context) => {
    needProgram(context, "setsid");
    const box = scratch();
    const { wait } = await openShell(box);
    const owner = startOwner(box, mode, [
      { command: `${UNTIL_GO}; echo late; exit 4`, background: true },
      { command: "sleep 99", background: true, timeoutMs: 2000 },
      { command: `${heartbeat("a")} & setsid ${heartbeat("b")} & wait` },
    ]);
    await expect.poll(() => box.has("a") && box.has("b")).toBe(true);
    owner.kill("SIGKILL");
    await expect.poll(async () => (await isBeating(box, "a")) || isBeating(box, "b")).toBe(false);
    box.put({ go: "" });
    expect(await wait(1)).toMatchObject({ job: { state: "failed", code: 4 }, stdout: "late\n" });
    expect(await wait(2)).toMatchObject({ job: { state: "failed", stopped: "timed out" } });
  },
);

test("a job does not keep Handloom from exiting", async () => {
  const box = scratch();
  const { shell } = await openShell(box);
  await once(startOwner(box, "workspace-write", [{ command: "sleep 99 &" }]), "exit");
  expect(await shell.jobs.countRunning()).toBe(1);
});

test("pruning goes by age and size, and spares what runs", async () => {
  const box = scratch();
  const { run, wait, shell } = await openShell(box);
  const folder = jobsFolder(await box.settings());
  const seen = new Set();
  async function jobAged(command, hours, bytes = 0) {
    const { jobId } = await run(command, { background: true });
    await wait(jobId, command === "true" ? undefined : 0);
    const time = new Date(Date.now() - hours * 3_600_000);
    for (const name of readdirSync(folder).filter((each) => !seen.has(each))) {
      seen.add(name);
      if (name.endsWith(".stdout")) truncateSync(join(folder, name), bytes);
      utimesSync(join(folder, name), time, time);
    }
  }
  await jobAged("sleep 99", 200);
  await jobAged("true", 200);
  await jobAged("true", 3, 2e9);
  await jobAged("true", 2);
  pruneJobs(await box.settings());
  expect((await shell.jobs.list()).map(({ id }) => id)).toEqual([1, 4]);
});
