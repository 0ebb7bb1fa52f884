import { ToolError } from "../../core/errors.js";
import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { describeJob } from "./wording.js";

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

    async run() {
      const jobs = await shell.jobs.list();
      return { text: jobs.map(describeJob).join("\n") || "There are no jobs.", details: { jobs } };
    },
  });
