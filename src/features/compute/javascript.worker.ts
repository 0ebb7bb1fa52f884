import { readFileSync } from "node:fs";
import quickjs from "@jitl/quickjs-wasmfile-release-sync";
import wasmPath from "@jitl/quickjs-wasmfile-release-sync/wasm";
import { newQuickJSWASMModuleFromVariant, newVariant, type QuickJSContext } from "quickjs-emscripten-core";
import { isRecord, summarise } from "../../core/index.js";
import { serve } from "../../host/processes/workers/serve.js";

export interface Script {
  code: string;
  /** As JSON. */
  input: string;
  memoryMb: number;
  /** How much of the output is sent back. */
  maxLength: number;
}

export interface ScriptOutput {
  head: string;
  length: number;
}

const PAGES_PER_MB = 16;
/** What this build of QuickJS can start with, and address. */
const MEMORY_MB = { least: 16, most: 2048 };
/** Small enough that QuickJS notices endless recursion before Node does. */
const STACK_BYTES = 256 * 1024;

/** Runs inside the VM, so that nothing of the host's is ever handed in. It gives the printed lines, then the result. */
const HARNESS = `async (script, input, maxLength, mayReject) => {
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
  globalThis.input = JSON.parse(input);
  const result = await script();
  // This QuickJS has no hook for a rejection that nobody handles.
  if (result === undefined && mayReject) log("The code returned nothing. Await every promise, or its error is lost.");
  if (result === undefined && lines.length === 0) log("The code returned nothing. End it with a return statement.");
  if (result !== undefined && result !== null) log(result);
  const text = lines.join("\\n");
  return JSON.stringify({ head: text.slice(0, maxLength), length: text.length });
}`;

const wasmModule = new WebAssembly.Module(readFileSync(new URL(wasmPath, import.meta.url)));

/** An instance of its own, dropped whole afterwards. QuickJS's own memory limit misses small allocations. */
async function createVm(memoryMb: number): Promise<QuickJSContext> {
  const maximum = Math.min(Math.max(memoryMb, MEMORY_MB.least), MEMORY_MB.most) * PAGES_PER_MB;
  const wasmMemory = new WebAssembly.Memory({ initial: MEMORY_MB.least * PAGES_PER_MB, maximum });
  // The package's types describe its CommonJS build.
  const variant = newVariant(quickjs as unknown as typeof quickjs.default, { wasmModule, wasmMemory });
  const instance = await newQuickJSWASMModuleFromVariant(variant);
  return instance.newRuntime({ maxStackSizeBytes: STACK_BYTES }).newContext();
}

function explain(thrown: unknown, memoryMb: number): Error {
  // With no memory left to build an error in, QuickJS throws null.
  if (thrown === null || (isRecord(thrown) && thrown.message === "out of memory")) {
    return new Error(`The script ran out of memory (${memoryMb} MB, max_memory_mb). Keep less data at once.`);
  }
  if (!isRecord(thrown) || !thrown.name)
    return new Error(`The script threw ${summarise(String(JSON.stringify(thrown)), 2000)}`);
  const line = /script\.js:(\d+)/.exec(String(thrown.stack))?.[1];
  return new Error(`${thrown.name}${line ? ` on line ${line}` : ""}: ${summarise(String(thrown.message), 2000)}`);
}

serve(async ({ code, input, memoryMb, maxLength }: Script): Promise<ScriptOutput> => {
  const vm = await createVm(memoryMb);
  const script = vm.evalCode(`(async function () {${code}\n})`, "script.js", { type: "global" });
  if (script.error) throw explain(vm.dump(script.error), memoryMb);

  const mayReject = /\b(async|Promise)\b/.test(code) ? vm.true : vm.false;
  const args = [script.value, vm.newString(input), vm.newNumber(maxLength), mayReject];
  const running = vm.callFunction(vm.evalCode(HARNESS).unwrap(), vm.undefined, args);
  const failure = running.error ?? vm.runtime.executePendingJobs().error;
  if (failure) throw explain(vm.dump(failure), memoryMb);

  const state = vm.getPromiseState(running.unwrap());
  if (state.type === "pending") throw new Error("The script awaits a promise that never settles. Return a value.");
  if (state.type === "rejected") throw explain(vm.dump(state.error), memoryMb);
  return JSON.parse(vm.getString(state.value));
});
