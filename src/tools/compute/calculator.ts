import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { borrow } from "../../services/workers/pool.js";
import { startWorker, type Worker } from "../../services/workers/worker.js";

const TIMEOUT_MS = 3000;
const WORKERS = { key: "calculator", open: (): Worker<string, string> => startWorker("calculator"), size: 1 };

export const calculator = (host: Host): Tool =>
  defineTool({
    name: "calculator",
    description: "Calculate a math expression exactly: decimals, big integers, functions and units (5 km to mi).",
    parameters: {
      type: "object",
      properties: { expression: { type: "string", minLength: 1, maxLength: 10_000 } },
      required: ["expression"],
    },
    aliases: ["calc", "calculate", "compute", "eval", "evaluate", "math", "arithmetic"],
    synonyms: { expression: ["expr", "formula", "equation", "input"] },
    clearance: "none",
    lean: true,
    run: ({ expression }, call) => borrow(host, WORKERS, call.signal, (worker) => worker.ask(expression, TIMEOUT_MS)),
  });
