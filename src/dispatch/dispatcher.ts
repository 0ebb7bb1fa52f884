import type { Dispatcher, TracedResult } from "../core/dispatcher.js";
import type { Emit } from "../core/event.js";
import type { CallRequest, Tool, ToolSpec } from "../core/tool.js";
import type { Turn } from "../core/turn.js";
import type { Host } from "../host/host.js";
import type { Hooks } from "./hooks.js";
import type { Registry } from "./registry.js";
import { type Controls, createRoad, type Prepared } from "./road.js";

const SKIPPED = "Skipped: the user cancelled an earlier call.";

/** `whenReady` waits for tools that are still on their way, before a name is called unknown. */
export function createDispatcher(
  host: Host,
  registry: Registry,
  hooks: Hooks,
  whenReady?: (emit: Emit) => Promise<void>,
): Dispatcher {
  const road = createRoad(host, registry, hooks);
  const running = new Map<Controls, Turn>();
  const interrupted = new WeakSet<Turn>();
  const callsOf = (turn: Turn): Controls[] =>
    [...running].filter(([, owner]) => owner === turn).map(([controls]) => controls);

  async function prepare(request: CallRequest, turn: Turn): Promise<Prepared> {
    if (!registry.find(request.name)) await whenReady?.(turn.emit);
    return road.prepare(request);
  }

  async function start(prepared: Prepared, turn: Turn): Promise<TracedResult> {
    const controls = { stop: new AbortController(), detach: new AbortController() };
    const stop = (): void => controls.stop.abort();
    if (turn.signal.aborted) stop();
    turn.signal.addEventListener("abort", stop);
    running.set(controls, turn);
    try {
      return await road.travel(prepared, turn, controls);
    } finally {
      running.delete(controls);
      turn.signal.removeEventListener("abort", stop);
    }
  }

  return {
    has: (name) => registry.find(name) !== undefined,
    advertised: async (turn) => (await registry.advertised(turn)).map(specOf),
    async call(request, turn) {
      const { trace: _, ...result } = await start(await prepare(request, turn), turn);
      return result;
    },

    async *runRound(requests, turn) {
      interrupted.delete(turn);
      for (const batch of inBatches(await Promise.all(requests.map((request) => prepare(request, turn))))) {
        const isSkipped = interrupted.has(turn) || turn.signal.aborted;
        const results = batch.map((prepared) => ({
          request: prepared.request,
          result: isSkipped ? { ok: false, text: SKIPPED, details: {} } : start(prepared, turn),
        }));
        for (const { request, result } of results) yield [request, await result];
      }
    },

    interrupt(turn) {
      const calls = callsOf(turn);
      if (calls.length > 0) interrupted.add(turn);
      for (const { stop } of calls) stop.abort();
      return calls.length > 0;
    },
    detach(turn) {
      for (const { detach } of callsOf(turn)) detach.abort();
    },
  };
}

const MAX_TOGETHER = 8;

/** Calls run in order, except that adjacent reads, and adjacent delegations, run together. */
function inBatches(calls: Prepared[]): Prepared[][] {
  const batches: Prepared[][] = [];
  let lastKind: string | undefined;
  for (const call of calls) {
    const kind = kindOf(call);
    const batch = batches.at(-1);
    if (batch && kind && kind === lastKind && batch.length < MAX_TOGETHER) batch.push(call);
    else batches.push([call]);
    lastKind = kind;
  }
  return batches;
}

function kindOf(call: Prepared): "read" | "parallel" | undefined {
  if (!("args" in call)) return undefined;
  if (call.tool.annotations?.parallel) return "parallel";
  return (call.tool.clearanceFor?.(call.args) ?? call.tool.clearance) === "read" ? "read" : undefined;
}

const specs = new WeakMap<Tool, ToolSpec>();

/** The same object for as long as a tool says the same, so that what is made from it can be kept. */
function specOf(tool: Tool): ToolSpec {
  const { name, description, parameters } = tool;
  const known = specs.get(tool);
  const spec =
    known?.description === description && known.parameters === parameters ? known : { name, description, parameters };
  specs.set(tool, spec);
  return spec;
}
