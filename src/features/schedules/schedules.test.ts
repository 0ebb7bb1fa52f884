import { expect, onTestFinished, test, vi } from "vitest";
import { cli, launch } from "../../../test/support/cli.js";
import { scratch } from "../../../test/support/scratch.js";
import { calling, scriptedModel } from "../../../test/support/scripted-model.js";
import { serve } from "../../../test/support/server.js";
import { respond, workflowFiles, workflowSpace } from "../../../test/support/workflows.js";
import { followRun, performJob } from "../../runtime/jobs.js";
import { answerRun } from "../runs/index.js";
import { fireDue } from "./fire.js";
import { addSchedule, listSchedules } from "./schedules.js";
import { checkTiming, nextFiring } from "./times.js";

const HOURLY = { name: "hourly", expression: "0 * * * *", timezone: "UTC" };
const yes = { ask: () => true };

/** Fires what is due at that time of a day to come, as three workers would at once, and counts the queued runs. */
async function fireAt({ host }, time) {
  vi.useFakeTimers({ toFake: ["Date"], now: new Date(`2100-01-01T${time}Z`) });
  onTestFinished(() => vi.useRealTimers());
  await Promise.all([1, 2, 3].map(() => fireDue(host, () => {})));
  return (await (await host.store.runs()).queue.unfinished()).length;
}

async function workOnce(runtime) {
  await fireAt(runtime, "09:00:00");
  return performJob(runtime, await (await runtime.host.store.runs()).queue.next(), {});
}

test.each([
  ["one late run stands for all that were missed", {}, ["09:30:00", "09:45:00"], [1, 1]],
  ["with missed: skip, only a firing that is on time runs", { missed: "skip" }, ["09:30:00", "10:00:05"], [0, 1]],
  ["a firing is skipped while the run before has not ended", {}, ["09:00:00", "10:00:00"], [1, 1]],
  ["with overlap: allow, it is not", { overlap: "allow" }, ["09:00:00", "10:00:00"], [1, 2]],
])("%s", async (_, rules, times, counts) => {
  const { runtime } = await workflowSpace({ out: respond("x") });
  await addSchedule(runtime, { ...HOURLY, ...rules, made_by: "user", workflow: "w", task: { path: "w" } });
  expect([await fireAt(runtime, times[0]), await fireAt(runtime, times[1])]).toEqual(counts);
});

test.each([
  ["0 9 * * *", "2027-03-27T12:00Z", "2027-03-28T07:00:00.000Z"],
  // That hour does not exist, and this one comes twice.
  ["30 2 * * *", "2027-03-27T12:00Z", "2027-03-28T01:00:00.000Z"],
  ["30 2 * * *", "2027-10-31T00:30:01Z", "2027-11-01T01:30:00.000Z"],
])("%s in Berlin after %s", (expression, after, next) => {
  expect(new Date(nextFiring({ expression, timezone: "Europe/Berlin" }, Date.parse(after))).toISOString()).toBe(next);
});

test.each([
  ["* * *", "UTC", "number of fields"],
  ["61 * * * *", "UTC", "not a schedule"],
  ["0 0 30 2 *", "UTC", "never comes"],
  ["* * * * *", "Mars/Olympus", "not a time zone"],
])("%s in %s is refused", (expression, zone, reason) => {
  expect(() => checkTiming(expression, zone)).toThrow(reason);
});

test("doctor misses a worker until one runs", async () => {
  const space = scratch(workflowFiles("w", { out: { exec: { command: "echo {{ who }} > seen" } } }));
  const added = await cli(space, ["schedule", "add", "* * * * * *", "w", "--input", '{"who": "Ada"}']);
  expect([added.code, added.stderr]).toEqual([0, expect.stringContaining("No worker is running")]);
  expect((await cli(space, ["doctor"])).stdout).toMatch(/fail +schedules No worker/);
  const worker = launch(space, ["worker"]);
  await expect.poll(() => worker.output.stdout).toContain("status=done");
  expect([space.has("seen"), (await cli(space, ["schedule", "list"])).stderr]).toEqual([true, ""]);
  expect((await cli(space, ["schedule", "remove", "w"])).stdout).toContain("is removed");
  worker.child.kill();
  expect((await worker.done).code).toBe(0);
});

test("cron_create asks in every mode, and takes only a workflow that the user loaded", async () => {
  const space = await workflowSpace(
    { out: respond("x") },
    { permission: "danger-full-access", allow: ["cron_create"] },
  );
  expect((await space.call("cron_create", { ...HOURLY, task_prompt: "Go." })).text).toContain(
    "nobody is there to approve",
  );
  expect((await space.call("cron_create", { ...HOURLY, workflow: "./mine" }, yes)).text).toContain(
    "not one of your workflow tools",
  );
  expect(await listSchedules(space.runtime.host)).toEqual([]);
  await space.call("cron_create", { ...HOURLY, workflow: "w" }, yes);
  expect((await space.call("cron_pause", { cron_id: "hourly" })).ok).toBe(true);
  expect((await space.call("cron_resume", { cron_id: "hourly" })).ok).toBe(false);
  expect(await space.text("cron_list")).toContain("paused");
});

test("a model's schedule keeps its definition, and asks about a host as its turn would", async () => {
  let requests = 0;
  const url = await serve((_, response) => response.end(String(++requests)));
  const space = await workflowSpace({ out: { httpClient: { url: "{{ get('url') }}" } } });
  await space.call("cron_create", { ...HOURLY, workflow: "w", input: { url } }, yes);
  space.put(workflowFiles("w", { out: respond("changed") }));
  const { run } = await workOnce(space.runtime);
  expect([run.status, run.questions[0].text, requests]).toEqual(["waiting", expect.stringContaining("loopback"), 0]);
});

test("a user's schedule runs no later edit of its workflow, and says that there is one", async () => {
  const space = await workflowSpace({ out: respond("as added") });
  await cli(space, ["schedule", "add", HOURLY.expression, "w"]);
  expect((await cli(space, ["schedule", "list"])).stdout).not.toContain("has changed");
  space.put(workflowFiles("w", { out: respond("changed") }));
  expect((await cli(space, ["schedule", "list"])).stdout).toContain("has changed");
  expect((await workOnce(space.runtime)).run.output).toBe("as added");
});

test("a scheduled prompt keeps its mode, parks at a question, and goes on in its session", async () => {
  const write = calling("write_file", { file_path: "report", content: "x" });
  const model = await scriptedModel([write, write, "Written."]);
  const space = await workflowSpace({ out: respond("x") }, model.options);
  space.runtime.setMode("ask");
  await space.call("cron_create", { ...HOURLY, task_prompt: "Write the report." }, yes);
  space.runtime.setMode("danger-full-access");
  const { run } = await workOnce(space.runtime);
  expect([run.status, space.has("report")]).toEqual(["waiting", false]);
  await answerRun(space.runtime.host, run.id, { isApproved: true });
  expect((await followRun(space.runtime, run.id, {})).result.data).toBe("Written.");
  expect([space.read("report"), JSON.stringify(model.requests[1])]).toEqual([
    "x",
    expect.stringContaining("Write the report."),
  ]);
});

test("a workflow with an error is not scheduled", async () => {
  const space = scratch(workflowFiles("w", { out: respond("{{ 1 + }}") }));
  expect((await cli(space, ["schedule", "add", "@daily", "w"])).stderr).toContain("w was not scheduled");
  expect((await cli(space, ["schedule", "list"])).stdout).toBe("There are no schedules.\n");
});
