import type { Feature } from "../feature.js";
import { bashExec, bashp } from "./bash-exec.js";
import { followJobs } from "./followed.js";
import { bashJobKill, bashJobList, bashJobSend, bashJobWait } from "./jobs.js";

export const shell: Feature = (context) => {
  const jobs = followJobs(context);
  return {
    tools: [bashExec, bashJobList, bashJobWait, bashJobSend, bashJobKill, bashp].map((make) =>
      make(context.host, jobs),
    ),
    kinds: async () => (await import("./kinds.js")).SHELL_KINDS,
    remind: jobs.news,
    remindsSubagents: true,
    close: jobs.close,
  };
};
