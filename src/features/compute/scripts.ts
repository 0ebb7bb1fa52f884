// The two tools that run a model's JavaScript.

import type { Call, Tool } from "../../core/index.js";
import {
  defineTool,
  formatBytes,
  formatDuration,
  lines,
  messageOf,
  objectOf,
  plural,
  summarise,
  ToolError,
  tailOf,
} from "../../core/index.js";
import type { Host } from "../../host/host.js";
import type { PoolSpec } from "../../host/processes/workers/pool.js";
import { startWorker, type Worker, WorkerTimeoutError } from "../../host/processes/workers/worker.js";
import type { Script, ScriptOutput, ScriptState, ScriptStep } from "./javascript.worker.js";

/** Output past the limit that is masked before the cut, since a secret cut in two would not be recognised. */
const MARGIN = 8192;
/** A script that calls tools goes through much more text than one that computes. */
const TIME_FACTOR = 10;
const MOST_FAILURES_NAMED = 3;

type ScriptWorker = Worker<ScriptStep, ScriptState>;

function poolOf({ settings }: Host, key: string): PoolSpec<ScriptWorker> {
  const { max_concurrent } = settings.script;
  return {
    key,
    open: () => startWorker("javascript"),
    size: max_concurrent > 0 ? max_concurrent : Number.POSITIVE_INFINITY,
  };
}

function scriptOf({ settings: { script } }: Host, code: string, input?: string): Script {
  return { code, input, memoryMb: script.max_memory_mb, maxLength: script.max_output_chars + MARGIN };
}

function textOf({ head, length }: ScriptOutput, { settings, secrets }: Host): string {
  const { max_output_chars } = settings.script;
  if (length <= max_output_chars) return head;
  const kept = secrets.redact(head).slice(0, max_output_chars);
  const note = `[Cut at ${max_output_chars} of ${length} characters (max_output_chars). Return less.]`;
  return `${kept.replace(/[\uD800-\uDBFF]$/, "")}\n${note}`;
}

/** Names the whole limit, of which the worker's last step may have had only a part. */
function explainTimeout(limitMs: number): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof WorkerTimeoutError)) throw error;
    throw new ToolError(`Timed out after ${formatDuration(limitMs)}. Do less work, or raise [script] timeout.`);
  };
}

export const runJavascript = (host: Host): Tool => {
  const { enabled, timeout, max_input_bytes } = host.settings.script;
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

    needs: "[script] enabled = true, and a mode that may run things",

    async run({ code, input = null }, call) {
      const json = JSON.stringify(input);
      if (Buffer.byteLength(json) > max_input_bytes) {
        throw new ToolError(`The input is over ${formatBytes(max_input_bytes)} (max_input_bytes). Send less of it.`);
      }
      const script = scriptOf(host, code, json);
      const output = await host.pools.borrow(poolOf(host, "javascript"), call.signal, (worker) =>
        worker.ask(script, timeout).catch(explainTimeout(timeout)),
      );
      return textOf(output as ScriptOutput, host);
    },
  });
};

export const runTools = (host: Host): Tool =>
  defineTool({
    name: "run_tools",
    description:
      "Run JavaScript that calls tools, as `await tools.NAME(args)`, each giving {ok, text, details}. You see only what it returns: use it to loop, chain or filter.",
    parameters: objectOf(["code"], { code: { type: "string", minLength: 1 } }),
    synonyms: { code: ["script", "source", "javascript", "js"] },
    // Each of its calls passes the gate, and is watched, on its own.
    clearance: "none",
    annotations: { loopOnly: true, waits: true },
    preview: async ({ code }) => code,
    available: host.settings.script.enabled,
    needs: "[script] enabled = true",
    advertised: true,

    async run({ code }, call) {
      if (call.reader === "script") throw new ToolError("A script cannot start another. Call the tools directly.");
      const made: MadeCall[] = [];
      // Each agent has a pool of its own, or a script that delegates could wait for itself.
      const pool = poolOf(host, call.turn.mainSession ? `tools ${call.turn.session}` : "tools");
      try {
        const output = await host.pools.borrow(pool, call.signal, (worker) => drive(worker, code, made, host, call));
        return lines(textOf(output, host), ...remarksOn(made));
      } catch (error) {
        if (call.signal.aborted && made.length === 0) throw error;
        const done =
          made.length > 0 && `[By then it had made ${plural(made.length, "call")}, which are not taken back.]`;
        return { ok: false, text: lines(!call.signal.aborted && messageOf(error), done, ...remarksOn(made)) };
      }
    },
  });

interface MadeCall {
  name: string;
  /** The start of its text, if it failed. */
  failure?: string;
  hasImages: boolean;
}

/** Lets the script run until it waits, makes the calls that it waits for, and repeats. Only its own time counts. */
async function drive(
  worker: ScriptWorker,
  code: string,
  made: MadeCall[],
  host: Host,
  call: Call,
): Promise<ScriptOutput> {
  const { timeout, max_calls } = host.settings.script;
  const limitMs = timeout * TIME_FACTOR;
  let step: ScriptStep = scriptOf(host, code);
  for (let spent = 0; ; ) {
    const began = performance.now();
    const state: ScriptState = await worker
      .ask(step, limitMs && Math.max(limitMs - spent, 1))
      .catch(explainTimeout(limitMs));
    spent += performance.now() - began;
    if (!("calls" in state)) return state;
    if (made.length + state.calls.length > max_calls)
      throw new ToolError(
        `A script may make ${max_calls} calls (max_calls), and this one asks for more. Split the work.`,
      );
    call.signal.throwIfAborted();
    const results = await call.dispatch(state.calls);
    for (const [index, { ok, text, images }] of results.entries())
      made.push({
        name: state.calls[index]?.name ?? "",
        failure: ok ? undefined : summarise(tailOf(text, 200), 200),
        hasImages: !!images?.length,
      });
    call.signal.throwIfAborted();
    step = { results: JSON.stringify(results.map(({ ok, text, details }) => ({ ok, text, details }))) };
  }
}

/** What the script may have passed over. */
function remarksOn(made: MadeCall[]): (string | false)[] {
  const failed = made.filter(({ failure }) => failure !== undefined);
  const named = failed.slice(0, MOST_FAILURES_NAMED).map(({ name, failure }) => `${name}: ${failure}`);
  return [
    failed.length > 0 && `[${failed.length} of ${plural(made.length, "call")} failed. ${named.join("; ")}]`,
    made.some(({ hasImages }) => hasImages) && "[A script gets no images. Call the tool itself to see one.]",
  ];
}
