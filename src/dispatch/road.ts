import { parseArguments } from "../core/arguments.js";
import type { TracedResult } from "../core/dispatcher.js";
import { codeOf, messageOf, ToolError } from "../core/errors.js";
import type { Arguments } from "../core/message.js";
import type { Question } from "../core/question.js";
import { isRecord } from "../core/schema.js";
import type { Call, CallRequest, Tool, ToolOutput } from "../core/tool.js";
import type { Turn } from "../core/turn.js";
import type { Host } from "../host/host.js";
import { askUser } from "./ask.js";
import { pageBytesFor, redactAndCap } from "./cap.js";
import { createGate } from "./gate/gate.js";
import type { Hooks } from "./hooks.js";
import { createMemo } from "./memo.js";
import type { Registry } from "./registry.js";
import { repairArguments } from "./repair.js";
import { safeguard } from "./safeguard.js";
import { runUntilStopped, stopReason, watchForStall } from "./supervise.js";
import { addRuling, traceOf, type Witnessed } from "./trace.js";

/** A request after its first two stages. One that failed there still travels on, to be reported like any other. */
export type Prepared = { request: CallRequest } & ({ tool: Tool; args: Arguments } | { tool?: Tool; fault: unknown });

export interface Controls {
  stop: AbortController;
  detach: AbortController;
}

export interface Road {
  prepare(request: CallRequest): Promise<Prepared>;
  travel(prepared: Prepared, turn: Turn, controls: Controls): Promise<TracedResult>;
}

/** resolve alias → repair arguments → validate → gate → hooks → memo → run → redact → cap and spill */
export function createRoad(host: Host, registry: Registry, hooks: Hooks): Road {
  const gate = createGate(host);
  const memo = createMemo();

  async function prepare(request: CallRequest): Promise<Prepared> {
    try {
      // Broken arguments are reported by the repair, and only once the tool is known to exist.
      const given = await parseArguments(request.arguments).catch(() => undefined);
      const resolved = registry.resolve(request.name, given);
      return { request, tool: resolved.tool, args: await repairArguments(resolved, given ?? request.arguments) };
    } catch (fault) {
      return { request, tool: registry.find(request.name)?.tool, fault };
    }
  }

  async function execute(
    id: string,
    tool: Tool,
    args: Arguments,
    turn: Turn,
    { stop, detach }: Controls,
    { rulings, changed }: Witnessed,
  ): Promise<ToolOutput> {
    const { signal } = stop;
    const stall = watchForStall(tool.name, tool.annotations?.waits ? 0 : host.settings.agent.stall_timeout, turn, stop);
    const ask = (question: Omit<Question, "id">): Promise<string | undefined> =>
      stall.pausedFor(() => askUser(host.secrets.redactDeep({ id, ...question }), turn, signal));

    const pass = await gate({ tool, args, ask, onRuling: (ruling) => addRuling(rulings, ruling, host.secrets) });
    await hooks.before(tool, args, turn);
    const call: Call = {
      id,
      turn,
      signal,
      detach: detach.signal,
      pageBytes: pageBytesFor(turn),
      emit: turn.emit,
      authorize: pass.authorize,
      ask: (question, options) => ask({ question, options }),
      progress(update) {
        stall.touch();
        turn.emit({ type: "tool_progress", id, ...update });
      },
    };
    async function run(): Promise<ToolOutput> {
      stall.touch();
      const output = await tool.run(args, call);
      return typeof output === "string" ? { text: output } : checked(output, tool);
    }
    const supervised = (): Promise<ToolOutput> => runUntilStopped(run, signal).finally(stall.end);
    const onChanged = (files: string[]): void => {
      for (const file of files) changed.push(host.secrets.redact(file));
    };
    const output = await memo(tool, args, turn, () => safeguard(host, tool, pass, turn, supervised, onChanged));
    return hooks.after(tool, args, output, call);
  }

  async function travel(prepared: Prepared, turn: Turn, controls: Controls): Promise<TracedResult> {
    const { request, tool } = prepared;
    const identity = { id: request.id, name: tool?.label ?? tool?.name ?? request.name };
    const began = performance.now();
    const witnessed: Witnessed = { rulings: [], changed: [] };
    turn.emit({ type: "tool_start", ...identity, arguments: "args" in prepared ? prepared.args : {} });

    const fail = (error: unknown): ToolOutput => {
      host.log("call failed", { ...identity, error });
      return { ok: false, text: controls.stop.signal.aborted ? stopReason(controls.stop.signal) : explain(error) };
    };
    const output =
      "args" in prepared
        ? await execute(request.id, prepared.tool, prepared.args, turn, controls, witnessed).catch(fail)
        : fail(prepared.fault);

    host.secrets.refresh();
    const text = await redactAndCap(output, pageBytesFor(turn), host).catch(
      (error) => `The output was lost: ${messageOf(error)}`,
    );
    const result = {
      ok: output.ok ?? true,
      text: text || "(no output)",
      details: host.secrets.redactDeep(output.details ?? {}),
    };
    const end = { ...identity, ...result, duration: Math.round(performance.now() - began) };
    turn.emit({ type: "tool_end", ...end });
    return { ...result, ...(output.images && { images: output.images }), trace: traceOf(request, end, witnessed) };
  }

  return { prepare, travel };
}

/** A library user's tool is not held to the types. */
function checked(output: ToolOutput, { name }: Tool): ToolOutput {
  if (isRecord(output) && typeof output.text === "string") return output;
  throw new ToolError(`${name} ran, but returned neither a string nor an object with a text.`);
}

const NEXT_STEPS: Record<string, string> = {
  E2BIG: "An argument is longer than the system allows, which on Linux is 128 KiB. Shorten it.",
  EACCES: "The system does not allow it: check the file's mode and owner.",
  ENOSPC: "The disk is full.",
  ENOTDIR: "A part of that path is a file, not a folder.",
  EEXIST: "A part of that path is a file, not a folder.",
  EROFS: "That disk is read-only.",
};

function explain(error: unknown): string {
  const nextStep = NEXT_STEPS[codeOf(error) ?? ""];
  return nextStep ? `${messageOf(error)}. ${nextStep}` : messageOf(error);
}
