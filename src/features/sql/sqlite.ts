import { formatBytes, race, ToolError } from "../../core/index.js";
import { memoryUsedBy } from "../../host/processes/memory.js";
import { startWorker } from "../../host/processes/workers/worker.js";
import type { Connect, SqlResult } from "./connection.js";
import type { SqliteRequest } from "./sqlite.worker.js";

/** The driver is built without SQLite's own limit on memory, so the worker is watched from outside. */
const MAX_MEMORY_BYTES = 400_000_000;
const WATCH_EVERY_MS = 25;

export const connect: Connect = ({ file }, { readOnly }) => {
  const { ask, pid, isAlive, close } = startWorker<SqliteRequest | "reset", SqlResult>("sqlite");
  return {
    async run(statement, maxRows) {
      const running = ask({ file, readOnly, statement, maxRows });
      while (pid && (await race(running, { slow: WATCH_EVERY_MS })) === "slow") {
        if ((await memoryUsedBy([pid]).catch(() => 0)) <= MAX_MEMORY_BYTES) continue;
        await close();
        throw new ToolError(`The query needs over ${formatBytes(MAX_MEMORY_BYTES)} of memory. Select less.`);
      }
      return running;
    },
    reset: async () => void (await ask("reset")),
    isAlive,
    close,
  };
};
