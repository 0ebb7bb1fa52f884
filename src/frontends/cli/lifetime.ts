import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type Notice, UsageError } from "../../core/index.js";
import type { RuntimeOptions } from "../../features/feature.js";
import { logFile } from "../../host/log.js";
import { stopWaitingForLocks } from "../../host/store/waiting.js";
import { openRuntime, type Runtime } from "../../runtime/runtime.js";
import { complain, showNotice } from "./output.js";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Opens the runtime for a command, shows its warnings, and closes it whatever happens. */
export async function withRuntime<T>(
  options: RuntimeOptions,
  work: (runtime: Runtime, warnings: Notice[]) => Promise<T>,
): Promise<T> {
  const { workflows, cwd = "." } = options;
  if (workflows && !existsSync(resolve(cwd, workflows))) {
    throw new UsageError(
      `${workflows} does not exist. To send it as a prompt, use: handloom -p ${JSON.stringify(workflows)}`,
    );
  }
  const runtime = await openRuntime(options);
  const { settings } = runtime.host;
  const warnings = runtime.takeWarnings();
  for (const notice of warnings) showNotice(notice);
  if (settings.logging) complain(`logging to ${logFile(settings)}`);
  try {
    return await work(runtime, warnings);
  } finally {
    await runtime.close();
    for (const notice of runtime.takeWarnings()) showNotice(notice);
  }
}

/** Aborts at the first signal, so that the work can end cleanly. A second signal ends the process. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  const stop = (): void => (controller.signal.aborted ? process.exit(1) : controller.abort());
  controller.signal.addEventListener("abort", stopWaitingForLocks);
  for (const name of SIGNALS) process.on(name, stop);
  return controller.signal;
}
