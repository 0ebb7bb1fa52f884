import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { openRuntime } from "../../assemble/runtime.js";
import type { Runtime, RuntimeOptions } from "../../assemble/types.js";
import { UsageError } from "../../core/errors.js";
import { logFile } from "../../host/log.js";
import { complain } from "./output.js";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Opens the runtime for a command, shows its warnings, and closes it whatever happens. */
export async function withRuntime<T>(options: RuntimeOptions, work: (runtime: Runtime) => Promise<T>): Promise<T> {
  const { workflows, cwd = "." } = options;
  if (workflows && !existsSync(resolve(cwd, workflows))) {
    throw new UsageError(
      `${workflows} does not exist. To send it as a prompt, use: handloom -p ${JSON.stringify(workflows)}`,
    );
  }
  const runtime = await openRuntime(options);
  const { settings } = runtime.host;
  for (const warning of settings.warnings) complain(`warning: ${warning}`);
  if (settings.logging) complain(`logging to ${logFile(settings)}`);
  try {
    return await work(runtime);
  } finally {
    await runtime.close();
  }
}

/** Aborts at the first signal, so that the work can end cleanly. A second signal ends the process. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  const stop = (): void => (controller.signal.aborted ? process.exit(1) : controller.abort());
  for (const name of SIGNALS) process.on(name, stop);
  return controller.signal;
}
