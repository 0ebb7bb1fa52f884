import { startWorker } from "../workers/worker.js";
import type { Connect, Result } from "./connection.js";
import type { Request } from "./sqlite.worker.js";

export const connect: Connect = ({ file }, { readOnly }) => {
  const { ask, isAlive, close } = startWorker<Request | "reset", Result>("sqlite");
  return {
    run: (statement, maxRows) => ask({ file, readOnly, statement, maxRows }),
    reset: async () => void (await ask("reset")),
    isAlive,
    close,
  };
};
