import type {
  Call,
  CallRequest,
  Dispatcher,
  PipelineOptions,
  Tool,
  ToolSpec,
  TracedResult,
  Turn,
} from "../core/index.js";
import { isRecord } from "../core/index.js";
import { type Controls, completeCall, prepareCall } from "./pipeline.js";
import { createRegistry } from "./registry.js";
import type { IncomingCall, Pipeline } from "./stage.js";

const SKIPPED = "Skipped: the user cancelled an earlier call.";
const NEVER = new AbortController();

export function createDispatcher(pipeline: Pipeline): Dispatcher {
  const { host, registry, gate, memo, annotate, awaitTools } = pipeline;
  const running = new Map<Controls, Turn>();
  const interrupted = new WeakSet<Turn>();
  const callsOf = (turn: Turn): Controls[] =>
    [...running].filter(([, owner]) => owner === turn).map(([controls]) => controls);

  function prepare(
    request: CallRequest,
    turn: Turn,
    reader: Call["reader"],
    options?: PipelineOptions,
  ): Promise<IncomingCall> {
    const args = isRecord(request.arguments) ? request.arguments : {};
    const { tool, skip, isUnsupervised } = options ?? {};
    const runInner: IncomingCall["runInner"] = (requests) => runAll(requests, turn, "script");
    return prepareCall({
      host,
      registry,
      gate,
      memo,
      annotate,
      awaitTools,
      request,
      turn,
      reader,
      runInner,
      args,
      tool,
      skip,
      isUnsupervised,
    });
  }

  async function start(prepared: IncomingCall): Promise<TracedResult> {
    const { turn } = prepared;
    if (prepared.isUnsupervised)
      return completeCall(prepared, { stop: { signal: turn.signal, abort() {} }, detach: NEVER });
    const controls = { stop: new AbortController(), detach: new AbortController() };
    const stop = (): void => controls.stop.abort();
    if (turn.signal.aborted) stop();
    turn.signal.addEventListener("abort", stop);
    running.set(controls, turn);
    try {
      return await completeCall(prepared, controls);
    } finally {
      running.delete(controls);
      turn.signal.removeEventListener("abort", stop);
    }
  }

  async function* runAll(
    requests: CallRequest[],
    turn: Turn,
    reader: Call["reader"],
  ): AsyncGenerator<[CallRequest, TracedResult]> {
    for (const batch of inBatches(await Promise.all(requests.map((request) => prepare(request, turn, reader))))) {
      const isSkipped = interrupted.has(turn) || turn.signal.aborted;
      const results = batch.map((prepared) => ({
        request: prepared.request,
        result: isSkipped ? { ok: false, text: SKIPPED, details: {} } : start(prepared),
      }));
      for (const { request, result } of results) yield [request, await result];
    }
  }

  return {
    has: (name) => registry.find(name) !== undefined,
    async advertised(turn) {
      return (await registry.advertised(turn)).map((tool) =>
        specOf(tool, tool.describe?.(registry.list(turn), turn.model)),
      );
    },
    call: async (request, turn, options) => start(await prepare(request, turn, "caller", options)),
    withTools: (tools) =>
      createDispatcher({
        ...pipeline,
        registry: createRegistry(
          () => tools,
          () => "full",
        ),
        awaitTools: async () => {},
      }),

    runRound(requests, turn) {
      interrupted.delete(turn);
      return runAll(requests, turn, "model");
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
function inBatches(calls: IncomingCall[]): IncomingCall[][] {
  const batches: IncomingCall[][] = [];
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

function kindOf(call: IncomingCall): "read" | "parallel" | undefined {
  if (!call.tool || call.fault) return undefined;
  if (call.tool.annotations?.parallel) return "parallel";
  return (call.tool.clearanceFor?.(call.args) ?? call.tool.clearance) === "read" ? "read" : undefined;
}

const specs = new WeakMap<Tool, ToolSpec>();

/** The same object for as long as a tool says the same, so that what is made from it can be kept. */
function specOf(tool: Tool, description = tool.description): ToolSpec {
  const { name, parameters } = tool;
  const known = specs.get(tool);
  const spec =
    known?.description === description && known.parameters === parameters ? known : { name, description, parameters };
  specs.set(tool, spec);
  return spec;
}
