import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { BLOCKED, describeJob, lines } from "./wording.js";

export const bashJobWait = ({ settings, shell }: Host): Tool =>
  defineTool({
    name: "bash_job_wait",
    description: "Wait for a background job to end, and get its output.",
    parameters: {
      type: "object",
      properties: {
        job_id: { type: "integer" },
        timeout_ms: { type: "integer", minimum: 0, description: "Then return the output so far; use it for servers" },
      },
      required: ["job_id"],
    },
    synonyms: { job_id: ["id", "job"] },
    clearance: "read",
    annotations: { waits: true },
    available: settings.tools.bash.enabled,
    advertised: shell.jobs.any,

    async run({ job_id, timeout_ms }, call) {
      const { job, logs, blocked } = await shell.jobs.wait(job_id, call, timeout_ms);
      const text = lines(describeJob(job), blocked && BLOCKED[blocked]);
      return { ok: job.state !== "failed", text, logs, details: { job } };
    },
  });
