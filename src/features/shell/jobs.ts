import { type Call, defineTool, lines, objectOf, type Tool, ToolError, type ToolOutput } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import type { JobNews, LogMarks } from "../../host/shell/types.js";
import type { FollowedJobs } from "./followed.js";
import { BLOCKED, describeJob } from "./words.js";

/** They come with the shell, and are advertised once there is a job. */
export function jobTools(host: Host, followed: FollowedJobs): Tool[] {
  const common = {
    available: host.settings.tools.bash.enabled,
    advertised: host.shell.jobs.any,
    comesWith: "bash_exec",
  };
  return [bashJobList, bashJobWait, bashJobSend, bashJobKill].map((make) => ({ ...make(host, followed), ...common }));
}

const bashJobList = ({ shell }: Host): Tool =>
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

    async run() {
      const jobs = await shell.jobs.list();
      return { text: jobs.map(describeJob).join("\n") || "There are no jobs.", details: { jobs } };
    },
  });

const bashJobWait = ({ shell }: Host, followed: FollowedJobs): Tool =>
  defineTool({
    name: "bash_job_wait",
    description: "Wait for a background job to end, and get its new output.",
    parameters: objectOf(["job_id"], {
      job_id: { type: "integer" },
      timeout_ms: { type: "integer", minimum: 0, description: "Then return the output so far; use it for servers" },
      all: { type: "boolean", description: "Also the output that you have seen" },
    }),
    synonyms: { job_id: ["id", "job"] },
    clearance: "read",
    annotations: { waits: true },

    async run({ job_id, timeout_ms: timeoutMs, all }, call) {
      const seen = all ? undefined : followed.seenBy(call, job_id);
      // Its end is no news while this call waits for it.
      followed.note(call, job_id, undefined, true);
      return outputOf(await shell.jobs.wait(job_id, call, { timeoutMs, seen }), followed, call);
    },
  });

const bashJobSend = ({ settings, shell }: Host, followed: FollowedJobs): Tool =>
  defineTool({
    name: "bash_job_send",
    description: "Type on the terminal of a tty job, and get what it shows next.",
    parameters: objectOf(["job_id", "text"], {
      job_id: { type: "integer" },
      text: { type: "string", maxLength: 100_000, description: "\\n is Enter, \\u0003 Ctrl+C and \\u0004 Ctrl+D" },
    }),
    aliases: ["write_stdin"],
    synonyms: { job_id: ["id", "job", "session_id"], text: ["input", "chars", "keys", "stdin"] },
    clearance: "exec",
    access: async ({ job_id }) => ({ unconfined: await shell.jobs.privilegeOf(job_id) }),
    preview: async ({ job_id, text }) => `job ${job_id}: ${JSON.stringify(text)}`,
    annotations: { openWorld: true },

    async run({ job_id, text }, call) {
      const options = {
        text,
        seen: [0, 0] as LogMarks,
        timeoutMs: settings.tools.bash.background_after_ms || undefined,
      };
      return outputOf(await shell.jobs.wait(job_id, call, options), followed, call);
    },
  });

function outputOf(
  { job, logs, output, seen, blocked, refusals = [] }: JobNews,
  followed: FollowedJobs,
  call: Call,
): ToolOutput {
  followed.note(call, job.id, seen, job.state !== "running");
  const text = lines(output, describeJob(job), ...refusals, blocked && BLOCKED[blocked]);
  return { ok: job.state !== "failed", text, logs, details: { job } };
}

const bashJobKill = ({ shell }: Host, followed: FollowedJobs): Tool =>
  defineTool({
    name: "bash_job_kill",
    description: "Stop a background job and everything that it started.",
    parameters: { type: "object", properties: { job_id: { type: "integer" } }, required: ["job_id"] },
    synonyms: { job_id: ["id", "job"] },
    unlisted: ["action"],
    claims: { jobs: ({ action }) => String(action).toLowerCase() === "kill" },
    clearance: "exec",
    // The job's own changes are recorded, and it must be possible to stop the one that has filled the disk.
    annotations: { unwatched: true, forPlanning: true },

    async run({ job_id }, call) {
      // Its end is then no news.
      followed.note(call, job_id, undefined, true);
      const job = await shell.jobs.kill(job_id);
      return job.state === "running" ? `Stopped job ${job_id}.` : `It had already ended. ${describeJob(job)}`;
    },
  });
