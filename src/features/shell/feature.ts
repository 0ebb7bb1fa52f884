import type { Feature } from "../feature.js";
import { bashExec, bashp } from "./bash-exec.js";
import { bashJobKill, bashJobList, bashJobWait } from "./jobs.js";

export const shell: Feature = ({ host }) => ({
  tools: [bashExec, bashJobList, bashJobWait, bashJobKill, bashp].map((make) => make(host)),
  kinds: async () => (await import("./kinds.js")).SHELL_KINDS,
});
