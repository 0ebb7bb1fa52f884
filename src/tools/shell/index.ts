import { bashExec } from "./bash-exec.js";
import { bashJobKill } from "./bash-job-kill.js";
import { bashJobList } from "./bash-job-list.js";
import { bashJobWait } from "./bash-job-wait.js";
import { bashp } from "./bashp.js";
import { git } from "./git.js";

export const shellTools = [bashExec, bashJobList, bashJobWait, bashJobKill, bashp, git];
