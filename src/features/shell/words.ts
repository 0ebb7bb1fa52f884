import { formatDuration, summarise } from "../../core/index.js";
import type { Job } from "../../host/shell/types.js";

const ASK_TO_LEAVE = "If the task needs that, run it again with unconfined: true, which asks the user.";

export const BLOCKED = {
  plan: "The mode is plan, so the workspace is read-only. Send such output to the temp folder, or put the change in your plan.",
  write: `The sandbox may have blocked a write: only the workspace, the temp folder and the sandbox's caches are writable, and git's hooks are not. ${ASK_TO_LEAVE}`,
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
