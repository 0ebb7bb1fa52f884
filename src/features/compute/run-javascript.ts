import { ToolError } from "../../core/errors.js";
import { formatBytes } from "../../core/text.js";
import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { startWorker, type Worker } from "../../host/processes/workers/worker.js";
import type { Script, ScriptOutput } from "./javascript.worker.js";

/** Output past the limit that is masked before the cut, since a secret cut in two would not be recognised. */
const MARGIN = 8192;

export const runJavascript = (host: Host): Tool => {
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
    parameters: {
      type: "object",
      properties: {
        code: { type: "string", minLength: 1, description: "A function body that returns the result" },
        input: { description: "Any JSON value, given to the code as `input`" },
      },
      required: ["code"],
    },
    aliases: ["javascript", "js", "run_js"],
    synonyms: { code: ["script", "source", "javascript", "js"], input: ["data"] },
    clearance: "exec",
    annotations: { unwatched: true, parallel: true },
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
