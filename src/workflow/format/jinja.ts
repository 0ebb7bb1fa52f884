import { borrow } from "../../services/workers/pool.js";
import { startWorker, type Worker } from "../../services/workers/worker.js";
import type { Environment, Settings } from "../../settings/settings.js";

export interface Template {
  text: string;
  env: Environment;
}

/** A few tags can take any time and memory, so they are rendered in a worker, which lasts for about one load. */
const WORKERS = { key: "jinja", open: (): Worker<Template, string> => startWorker("jinja"), size: 1, idleMs: 1000 };
const LIMIT_MS = 5000;

export function renderJinja(text: string, settings: Settings): Promise<string> {
  return borrow(settings, WORKERS, new AbortController().signal, (worker) =>
    worker.ask({ text, env: { ...settings.env } }, LIMIT_MS).catch(async (error) => {
      // After running out of memory, the engine cannot be used again.
      await worker.close();
      throw error;
    }),
  );
}
