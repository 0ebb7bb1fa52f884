import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** Why a task is not solved, or nothing if it is. `passes` runs a command in the task's folder, and says if it succeeded. */
export async function faultOf(task, { cwd, answer, stop_reason }, passes) {
  const { files, says = [], never = [], leaves = {}, isFree } = task;
  if (stop_reason !== "done") return `the turn ended with ${stop_reason}`;
  if (!says.every((pattern) => pattern.test(answer)) || never.some((pattern) => pattern.test(answer)))
    return "wrong answer";
  for (const [name, wanted] of Object.entries({ ...(isFree ? {} : files), ...leaves })) {
    if (!holds(join(cwd, name), wanted)) return `${name} is not as it should be`;
  }
  return task.passes && !(await passes(task.passes)) ? "its check fails" : undefined;
}

function holds(path, wanted) {
  if (wanted === null || !existsSync(path)) return wanted === null && !existsSync(path);
  try {
    const text = readFileSync(path, "utf8");
    return wanted instanceof RegExp ? wanted.test(text) : text.trimEnd() === wanted.trimEnd();
  } catch {
    return false;
  }
}
