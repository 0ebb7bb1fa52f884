import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { describeJob } from "./wording.js";

export const bashJobKill = ({ settings, shell }: Host): Tool =>
  defineTool({
    name: "bash_job_kill",
    description: "Stop a background job and everything that it started.",
    parameters: { type: "object", properties: { job_id: { type: "integer" } }, required: ["job_id"] },
    synonyms: { job_id: ["id", "job"] },
    claims: { jobs: ({ action }) => String(action).toLowerCase() === "kill" },
    clearance: "exec",
    available: settings.tools.bash.enabled,
    advertised: shell.jobs.any,

    async run({ job_id }) {
      const job = await shell.jobs.kill(job_id);
      return job.state === "running" ? `Stopped job ${job_id}.` : `It had already ended. ${describeJob(job)}`;
    },
  });
