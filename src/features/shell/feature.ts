import type { Feature } from "../feature.js";
import { bashExec, bashp } from "./bash-exec.js";
import { followJobs } from "./followed.js";
import { jobTools } from "./jobs.js";

export const shell: Feature = (context) => {
  const jobs = followJobs(context);
  return {
    tools: [bashExec(context.host, jobs), ...jobTools(context.host, jobs), bashp(context.host)],
    kinds: async () => (await import("./kinds.js")).SHELL_KINDS,
    remind: jobs.news,
    remindsSubagents: true,
    close: jobs.close,
  };
};
