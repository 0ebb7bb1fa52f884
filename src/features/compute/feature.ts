import { defineTool, objectOf, SECOND, type Tool } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { startWorker, type Worker } from "../../host/processes/workers/worker.js";
import { count, duration, flag, harmless, isOff, type Sections, table } from "../../settings/fields.js";
import type { Feature } from "../feature.js";
import { runJavascript, runTools } from "./scripts.js";

const CALCULATION_MS = 3000;
const CALCULATOR = { key: "calculator", open: (): Worker<string, string> => startWorker("calculator"), size: 1 };
export const compute: Feature = ({ host }) => ({ tools: [calculator(host), runJavascript(host), runTools(host)] });

export const computeSettings = {
  script: table({
    enabled: harmless(flag("Whether `run_javascript` and `run_tools` exist.", true), isOff),
    timeout: harmless(
      duration("The limit for one script. `run_tools` gets ten times that, its calls aside.", 2 * SECOND),
    ),
    max_output_chars: harmless(count("The longest result.", 16_000)),
    max_input_bytes: harmless(count("The largest input.", 262_144)),
    max_concurrent: harmless<number>({ ...count("Scripts that run at once; 0 or less is no limit.", 4), minimum: -1 }),
    max_calls: harmless(count("Calls that one `run_tools` script may make.", 200)),
    max_memory_mb: count("The memory of one script.", 64),
  }),
};

declare module "../../settings/settings.js" {
  interface Settings extends Sections<typeof computeSettings> {}
}

const calculator = (host: Host): Tool =>
  defineTool({
    name: "calculator",
    description: "Calculate a math expression exactly: decimals, big integers, functions and units (5 km to mi).",
    parameters: objectOf(["expression"], { expression: { type: "string", minLength: 1, maxLength: 10_000 } }),
    aliases: ["calc", "calculate", "compute", "eval", "evaluate", "math", "arithmetic"],
    synonyms: { expression: ["expr", "formula", "equation", "input"] },
    clearance: "none",
    lean: true,
    run: ({ expression }, call) =>
      host.pools.borrow(CALCULATOR, call.signal, (worker) => worker.ask(expression, CALCULATION_MS)),
  });
