import { formatDuration, summarise } from "../../core/text.js";
import type { Job } from "../../host/shell/types.js";

const ASK_TO_LEAVE = "If the task needs that, run it again with unconfined: true, which asks the user.";

export const BLOCKED = {
  write: `The sandbox may have blocked a write: only the workspace, the temp folder and package caches are writable, and git's hooks are not. ${ASK_TO_LEAVE}`,
  network: `The sandbox has no network. ${ASK_TO_LEAVE}`,
};

export function describeJob({ id, state, code, stopped, elapsedMs, command }: Job): string {
  const cause = stopped ?? (code === undefined ? "no exit code" : `exit code ${code}`);
  const status = state === "failed" ? `failed (${cause})` : state;
  return `job ${id}: ${status}, ${formatDuration(elapsedMs)}: ${summarise(command, 200)}`;
}

export function lines(...candidates: (string | false | undefined)[]): string {
  return candidates.filter(Boolean).join("\n");
}
