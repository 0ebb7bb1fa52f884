import { readFileSync } from "node:fs";
import { JSException, type JSValueHandle, QuickJS } from "quickjs-wasi";
import wasmPath from "quickjs-wasi/quickjs.wasm";
import { summarise } from "../../core/index.js";
import { serve } from "../../host/processes/workers/serve.js";

export interface Script {
  code: string;
  /** As JSON. A script with none has `tools` instead. */
  input?: string;
  memoryMb: number;
  /** How much of the output is sent back. */
  maxLength: number;
}

/** A script, or the results of the calls that it last asked for, as JSON. */
export type ScriptStep = Script | { results: string };

export interface ScriptOutput {
  head: string;
  length: number;
}

export type ScriptState = ScriptOutput | { calls: { name: string; arguments: unknown }[] };

const MB = 1024 * 1024;
/** What this build of QuickJS can start with, and address. */
const MEMORY_MB = { least: 2, most: 2047 };
/** Small enough that QuickJS notices endless recursion before Node does. */
const STACK_BYTES = 256 * 1024;

/**
 * Runs inside the VM, so that nothing of the host's is ever handed in. `start` runs the script, `settle` gives it the
 * results of its calls, and `state` gives the next calls, or else the printed lines and the result.
 */
const HARNESS = `(() => {
  const plain = (_, value) =>
    typeof value === "bigint" || value instanceof Error || value instanceof RegExp ? String(value)
    : typeof value === "number" && !Number.isFinite(value) ? String(value)
    : value instanceof Set ? [...value]
    : value instanceof Map ? Object.fromEntries(value)
    : value;
  const show = (value) => typeof value === "object" ? JSON.stringify(value, plain) : String(value);
  const lines = [];
  const log = (...values) => void lines.push(values.map(show).join(" "));
  globalThis.console = { log, info: log, warn: log, error: log, debug: log, table: log, dir: log };
  let [asked, waiting, outcome] = [[], []];
  const caller = (name) => (args = {}) => new Promise((resolve) => {
    asked.push({ name, arguments: JSON.parse(JSON.stringify(args, plain)) });
    waiting.push(resolve);
  });
  return {
    start(script, input) {
      if (input) globalThis.input = JSON.parse(input);
      else globalThis.tools = new Proxy({}, { get: (_, name) => typeof name === "string" && name !== "then" && name !== "toJSON" ? caller(name) : undefined });
      script().then((value) => (outcome = { value }), (error) => (outcome = { error }));
    },
    settle(results) {
      for (const result of JSON.parse(results)) waiting.shift()(result);
    },
    state(maxLength) {
      if (outcome && "error" in outcome) throw outcome.error;
      if (asked.length > 0) return JSON.stringify({ calls: asked.splice(0) });
      if (!outcome) return "null";
      if (outcome.value === undefined && lines.length === 0) log("The code returned nothing. End it with a return statement.");
      if (outcome.value !== undefined && outcome.value !== null) log(outcome.value);
      const text = lines.join("\\n");
      return JSON.stringify({ head: text.slice(0, Number(maxLength)), length: text.length });
    },
  };
})()`;

const wasm = new WebAssembly.Module(readFileSync(new URL(wasmPath, import.meta.url)));

interface Running extends Script {
  vm: QuickJS;
  harness: JSValueHandle;
  /** What each promise was rejected with, for as long as nothing has handled it. */
  rejections: Map<number, string>;
}

/** Each script gets an instance of its own, which is dropped whole afterwards. */
async function open(script: Script): Promise<Running> {
  const rejections = new Map<number, string>();
  const vm: QuickJS = await QuickJS.create({
    wasm,
    memoryLimit: Math.min(Math.max(script.memoryMb, MEMORY_MB.least), MEMORY_MB.most) * MB,
    maxStackSize: STACK_BYTES,
    onUnhandledRejection(promise: JSValueHandle, reason: JSValueHandle, isHandled: boolean) {
      if (isHandled) rejections.delete(promise.identity);
      // The copy keeps the promise alive, so that no other takes its identity.
      else rejections.set(promise.dup().identity, explain(vm.dump(reason), script.memoryMb));
    },
  });
  return { ...script, vm, rejections, harness: vm.evalCode(HARNESS) };
}

function explain(thrown: unknown, memoryMb: number): string {
  // With no memory left to build an error in, QuickJS throws null.
  if (thrown === null || (thrown instanceof Error && thrown.message === "out of memory"))
    return `The script ran out of memory (${memoryMb} MB, max_memory_mb). Keep less data at once.`;
  if (!(thrown instanceof Error)) return `The script threw ${summarise(String(JSON.stringify(thrown)), 2000)}`;
  const line = /script\.js:(\d+)/.exec(String(thrown.stack))?.[1];
  return `${thrown.name}${line ? ` on line ${line}` : ""}: ${summarise(thrown.message, 2000)}`;
}

function advance({ vm, harness, rejections, maxLength }: Running, step: ScriptStep): ScriptState {
  const invoke = (name: string, ...args: JSValueHandle[]): JSValueHandle =>
    vm.callFunction(harness.getProp(name), harness, ...args);
  if ("results" in step) vm.newString(step.results).consume((results) => invoke("settle", results));
  else
    invoke("start", vm.evalCode(`(async function () {${step.code}\n})`, "script.js"), vm.newString(step.input ?? ""));
  vm.executePendingJobs();
  const state: ScriptState | null = JSON.parse(invoke("state", vm.newString(`${maxLength}`)).consume(String));
  if (state && "calls" in state) return state;
  const [lost] = rejections.values();
  if (lost) throw new Error(`A promise that nothing awaits failed. ${lost}`);
  if (!state) throw new Error("The script awaits a promise that never settles. Return a value.");
  return state;
}

let running: Running;

serve(async (step: ScriptStep): Promise<ScriptState> => {
  if ("code" in step) running = await open(step);
  try {
    return advance(running, step);
  } catch (error) {
    if (error instanceof RangeError && error.message.includes("call stack"))
      throw new Error(
        "The stack holds about 600 levels of code, or 5000 of data, and the script nests deeper. Flatten it.",
      );
    throw error instanceof JSException ? new Error(explain(running.vm.dump(error.handle), running.memoryMb)) : error;
  }
});
