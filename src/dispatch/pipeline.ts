// The one path of every call, from any frontend, subagent or workflow.

import type { Call, CallRequest, Tool, ToolOutput, ToolResult, TracedResult } from "../core/index.js";
import { PermissionError } from "../core/index.js";
import { advise } from "./advice.js";
import { cap, pageBytesFor, redact } from "./cap.js";
import { gate } from "./gate/gate.js";
import { hooks } from "./hooks.js";
import { memo } from "./memo.js";
import { repair, resolve, validate } from "./repair.js";
import { checkpoint, run } from "./run.js";
import { failure, type IncomingCall, type Next, type RunningCall } from "./stage.js";
import { askUser, watchForStall } from "./supervise.js";
import { denialOf, type TraceNotes, traceOf } from "./trace.js";

/** Work out what the call means. A round is batched by that, so these run for all of its calls first. */
const PREPARE = { resolve, repair, validate };
/** Each wraps those after it, and may answer in their place. */
const EXECUTE = { gate, hooks, memo, checkpoint, run };
/** Every output passes these, a failure's too. */
const FINISH = { redact, cap };

export interface Controls {
  stop: AbortController;
  detach: AbortController;
}

export async function prepareCall(incoming: IncomingCall): Promise<IncomingCall> {
  try {
    for (const stage of stagesOf(PREPARE, incoming)) await stage(incoming);
  } catch (cause) {
    incoming.fault = { cause };
  }
  return incoming;
}

export async function completeCall(prepared: IncomingCall, controls: Controls): Promise<TracedResult> {
  const { host, request, turn, tool, args, fault } = prepared;
  const [id, name] = [request.id, tool?.label ?? tool?.name ?? request.name];
  const began = performance.now();
  const notes: TraceNotes = { rulings: [], changed: [], inner: [] };
  const fail = (cause: unknown): ToolOutput => failure(cause, controls.stop.signal);
  turn.emit({ type: "tool_start", id, name, arguments: fault ? {} : args });

  const attend = (running: RunningCall): Promise<ToolOutput> =>
    host.waiters.during(running.call, () => execute(running));
  let output = tool && !fault ? await attend(begin(prepared, tool, controls, notes)).catch(fail) : fail(fault?.cause);
  output = advise(output, prepared);
  const denied = denialOf(output, notes, host.secrets);
  if (denied) output = { ...output, details: { ...output.details, denied } };
  if (notes.changed.length > 0) output = { ...output, details: { ...output.details, changed: notes.changed } };
  if (output.cause) host.log("call failed", { id, name, error: output.cause });
  for (const stage of stagesOf(FINISH, prepared)) output = await stage(output, prepared);

  const { ok = true, details = {}, images, cause, lasting, shown } = output;
  const [text, duration] = [output.text || "(no output)", Math.round(performance.now() - began)];
  const end = { type: "tool_end", id, name, ok, text, details, duration } as const;
  turn.emit(end);
  return {
    ok,
    text,
    details,
    cause,
    lasting,
    shown,
    trace: traceOf(request, end, notes, host.secrets),
    ...(images && { images }),
  };
}

function stagesOf<Stage>(stages: Record<string, Stage>, { skip }: IncomingCall): Stage[] {
  const names = Object.keys(stages).filter((name) => !(skip as string[] | undefined)?.includes(name));
  return names.map((name) => stages[name] as Stage);
}

function execute(running: RunningCall): Promise<ToolOutput> {
  const end: Next = () => Promise.reject(new Error("No stage ran the tool."));
  return stagesOf(EXECUTE, running).reduceRight<Next>((next, stage) => () => stage(running, next), end)();
}

const ungated = (): Promise<never> => Promise.reject(new PermissionError("the call has not passed the gate."));

function begin(prepared: IncomingCall, tool: Tool, { stop, detach }: Controls, notes: TraceNotes): RunningCall {
  const { host, turn, request, reader } = prepared;
  const { id } = request;
  const stall = watchForStall(tool.name, tool.annotations?.waits ? 0 : host.settings.agent.stall_timeout, turn, stop);
  const ask: RunningCall["ask"] = (question) =>
    stall.pausedFor(() => askUser(host.secrets.redactDeep({ id, ...question }), turn, stop.signal));
  const call: Call = {
    id,
    turn,
    signal: stop.signal,
    detach: detach.signal,
    reader,
    paths: [],
    dispatch: (requests) => dispatchInner(requests, prepared, notes),
    pageBytes: pageBytesFor(prepared),
    emit: turn.emit,
    authorize: ungated,
    reach: ungated,
    ask: (question, options, about) => ask({ question, options, ...about }),
    progress(update) {
      stall.touch();
      turn.emit({ type: "tool_progress", id, ...update });
    },
  };
  return Object.assign(prepared, { tool, call, stall, ask, notes });
}

async function dispatchInner(
  requests: Omit<CallRequest, "id">[],
  outer: IncomingCall,
  { inner }: TraceNotes,
): Promise<ToolResult[]> {
  const numbered = requests.map((each, index) => ({ ...each, id: `${outer.request.id}.${inner.length + index + 1}` }));
  const results: ToolResult[] = [];
  for await (const [request, { ok, text, details, images, trace }] of outer.runInner(numbered)) {
    inner.push({ request, ok, trace });
    results.push({ ok, text, details, images });
  }
  return results;
}
