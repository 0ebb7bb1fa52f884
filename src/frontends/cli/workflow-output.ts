// What the commands that run workflows print.

import { textOf } from "../../expr/values.js";
import { describeWait, logLine, type RunOutcome } from "../../features/runs/index.js";
import { loadWorkflows } from "../../features/workflows/index.js";
import type { Runtime } from "../../runtime/runtime.js";
import { type Catalog, formatFault } from "../../workflow/index.js";
import { complain, print } from "./output.js";

const WAITING = 3;

export async function loadAndTell(path: string, runtime: Runtime): Promise<Catalog> {
  const catalog = await loadWorkflows(path, runtime);
  tellFaults(catalog, runtime);
  return catalog;
}

export function tellFaults({ faults }: Catalog, { host: { secrets, paths } }: Runtime): void {
  for (const fault of faults) complain(secrets.redact(formatFault({ ...fault, file: paths.show(fault.file) })));
}

/** Prints how a durable run stands, and gives the exit code. */
export function showOutcome({ host: { secrets } }: Runtime, { run, result, shown }: RunOutcome): number {
  secrets.refresh();
  complain(secrets.redact(logLine({ ...run, error: undefined })));
  const text = shown ?? (result && secrets.redact(textOf(result.data)));
  if (run.status === "done") print(text ?? "");
  else if (run.status === "waiting") complain(describeWait(run));
  else if (run.status === "running") complain(`Another process has the run. See: handloom runs show ${run.id}`);
  else complain(text ?? run.error ?? `The run is ${run.status}. To go on with it: handloom runs resume ${run.id}`);
  return run.status === "done" ? 0 : run.status === "waiting" ? WAITING : 1;
}
