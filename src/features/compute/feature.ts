import { defineTool, formatBytes, objectOf, SECOND, type Tool, ToolError } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { startWorker, type Worker } from "../../host/processes/workers/worker.js";
import { count, duration, flag, harmless, isOff, type Sections, table } from "../../settings/fields.js";
import type { Feature } from "../feature.js";
import type { Script, ScriptOutput } from "./javascript.worker.js";

const CALCULATION_MS = 3000;
const CALCULATOR = { key: "calculator", open: (): Worker<string, string> => startWorker("calculator"), size: 1 };
/** Output past the limit that is masked before the cut, since a secret cut in two would not be recognised. */
const MARGIN = 8192;

export const compute: Feature = ({ host }) => ({ tools: [calculator(host), runJavascript(host)] });

export const computeSettings = {
  script: table({
    enabled: harmless(flag("Whether `run_javascript` exists.", true), isOff),
    timeout: harmless(duration("The limit for one script.", 2 * SECOND)),
    max_output_chars: harmless(count("The longest result.", 16_000)),
    max_input_bytes: harmless(count("The largest input.", 262_144)),
    max_concurrent: harmless<number>({ ...count("Scripts that run at once; 0 or less is no limit.", 4), minimum: -1 }),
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

const runJavascript = (host: Host): Tool => {
  const { enabled, timeout, max_concurrent, max_input_bytes, max_output_chars, max_memory_mb } = host.settings.script;
  const workers = {
    key: "javascript",
    open: (): Worker<Script, ScriptOutput> => startWorker("javascript"),
    size: max_concurrent > 0 ? max_concurrent : Number.POSITIVE_INFINITY,
  };

  return defineTool({
    name: "run_javascript",
    description:
      "Run JavaScript to compute, filter or reshape JSON data. Each call is a fresh VM with no files, network or modules.",
    parameters: objectOf(["code"], {
      code: { type: "string", minLength: 1, description: "A function body that returns the result" },
      input: { description: "Any JSON value, given to the code as `input`" },
    }),
    aliases: ["javascript", "js", "run_js"],
    synonyms: { code: ["script", "source", "javascript", "js"], input: ["data"] },
    clearance: "exec",
    annotations: { unwatched: true, parallel: true, forPlanning: true },
    preview: async ({ code }) => code,
    get available() {
      return enabled && host.mode() !== "read-only";
    },

    async run({ code, input = null }, call) {
      const json = JSON.stringify(input);
      if (Buffer.byteLength(json) > max_input_bytes) {
        throw new ToolError(`The input is over ${formatBytes(max_input_bytes)} (max_input_bytes). Send less of it.`);
      }
      const script = { code, input: json, memoryMb: max_memory_mb, maxLength: max_output_chars + MARGIN };
      const { head, length } = await host.pools.borrow(workers, call.signal, (worker) => worker.ask(script, timeout));
      if (length <= max_output_chars) return head;
      const kept = host.secrets.redact(head).slice(0, max_output_chars);
      const note = `[Cut at ${max_output_chars} of ${length} characters (max_output_chars). Return less.]`;
      return `${kept.replace(/[\uD800-\uDBFF]$/, "")}\n${note}`;
    },
  });
};
