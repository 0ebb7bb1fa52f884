import { defineTool, formatDuration, lines, objectOf, summarise, type Tool, ToolError } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import type { Job } from "../../host/shell/types.js";

export const bashJobList = ({ settings, shell }: Host): Tool =>
  defineTool({
    name: "bash_job_list",
    description: "List background jobs: running, done or failed, with elapsed time and command.",
    parameters: { type: "object", properties: {} },
    variants: {
      jobs({ action = "list" }) {
        if (String(action).toLowerCase() === "list") return {};
        throw new ToolError("The action of jobs is list, or kill with an id.");
      },
    },
    clearance: "read",
    available: settings.tools.bash.enabled,
    advertised: shell.jobs.any,
    comesWith: "bash_exec",

    async run() {
      const jobs = await shell.jobs.list();
      return { text: jobs.map(describeJob).join("\n") || "There are no jobs.", details: { jobs } };
    },
  });

export const bashJobWait = ({ settings, shell }: Host): Tool =>
  defineTool({
    name: "bash_job_wait",
    description: "Wait for a background job to end, and get its output.",
    parameters: objectOf(["job_id"], {
      job_id: { type: "integer" },
      timeout_ms: { type: "integer", minimum: 0, description: "Then return the output so far; use it for servers" },
    }),
    synonyms: { job_id: ["id", "job"] },
    clearance: "read",
    annotations: { waits: true },
    available: settings.tools.bash.enabled,
    advertised: shell.jobs.any,
    comesWith: "bash_exec",

    async run({ job_id, timeout_ms }, call) {
      const { job, logs, blocked, refusals = [] } = await shell.jobs.wait(job_id, call, timeout_ms);
      const text = lines(describeJob(job), ...refusals, blocked && BLOCKED[blocked]);
      return { ok: job.state !== "failed", text, logs, details: { job } };
    },
  });

export const bashJobKill = ({ settings, shell }: Host): Tool =>
  defineTool({
    name: "bash_job_kill",
    description: "Stop a background job and everything that it started.",
    parameters: { type: "object", properties: { job_id: { type: "integer" } }, required: ["job_id"] },
    synonyms: { job_id: ["id", "job"] },
    claims: { jobs: ({ action }) => String(action).toLowerCase() === "kill" },
    clearance: "exec",
    // The job's own changes are recorded, and it must be possible to stop the one that has filled the disk.
    annotations: { unwatched: true, forPlanning: true },
    available: settings.tools.bash.enabled,
    advertised: shell.jobs.any,
    comesWith: "bash_exec",

    async run({ job_id }) {
      const job = await shell.jobs.kill(job_id);
      return job.state === "running" ? `Stopped job ${job_id}.` : `It had already ended. ${describeJob(job)}`;
    },
  });

const ASK_TO_LEAVE = "If the task needs that, run it again with unconfined: true, which asks the user.";

export const BLOCKED = {
  write: `The sandbox may have blocked a write: only the workspace, the temp folder and the sandbox's caches are writable, and git's hooks are not. ${ASK_TO_LEAVE}`,
  plan: "The mode is plan, so the workspace is read-only. Send such output to the temp folder, or put the change in your plan.",
  closed:
    "A rule closes that file, so the sandbox hides it from git too. Name the other files, or leave it out with ':!FILE'.",
  login: `The sandbox hides the user's logins. ${ASK_TO_LEAVE}`,
  network: `The sandbox has no network. ${ASK_TO_LEAVE}`,
};

export function describeJob({ id, state, code, stopped, elapsedMs, command }: Job): string {
  const cause = stopped ?? (code === undefined ? "no exit code" : `exit code ${code}`);
  const status = state === "failed" ? `failed (${cause})` : state;
  return `job ${id}: ${status}, ${formatDuration(elapsedMs)}: ${summarise(command, 200)}`;
}
