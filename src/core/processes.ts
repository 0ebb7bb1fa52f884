import { codeOf } from "./errors.js";

/** Whether some process has this id. Ids are reused, so only a no is certain. */
export function isAlive(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}
