import type { Host } from "../../host/host.js";
import { startWorker, type Worker } from "../../host/processes/workers/worker.js";
import type { Environment } from "../../settings/settings.js";

export interface JinjaRequest {
  text: string;
  env: Environment;
}

/** A few tags can take any time and memory, so they are rendered in a worker, which lasts for about one load. */
const WORKERS = { key: "jinja", open: (): Worker<JinjaRequest, string> => startWorker("jinja"), size: 1, idleMs: 1000 };
const LIMIT_MS = 5000;

export function renderJinja(text: string, { settings, pools }: Pick<Host, "settings" | "pools">): Promise<string> {
  return pools.borrow(WORKERS, new AbortController().signal, (worker) =>
    worker.ask({ text, env: { ...settings.env } }, LIMIT_MS).catch(async (error) => {
      // After running out of memory, the engine cannot be used again.
      await worker.close();
      throw error;
    }),
  );
}
