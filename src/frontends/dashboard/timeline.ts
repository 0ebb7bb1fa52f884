import type { AssistantMessage, CallTrace, ReplyTrace, ToolMessage, TurnTrace, Usage } from "../../core/index.js";
import { addUsage, NO_USAGE } from "../../core/index.js";
import { isAlive } from "../../host/processes/tree.js";
import type { TranscriptLine } from "../../host/store/transcripts.js";
import type { Runtime } from "../../runtime/runtime.js";
import { clip } from "./clip.js";
import type { CallView, ReplyView, TimelineView, TurnView } from "./views.js";

export const isRunning = (trace?: TurnTrace): boolean => trace !== undefined && !trace.end && isAlive(trace.pid);

/** A session's newest turns, oldest first, each with the turns of its subagents. `before` is a later prompt's id. */
export async function readTimeline(
  runtime: Runtime,
  session: string,
  count: number,
  before?: number,
): Promise<TimelineView> {
  const { transcripts } = runtime.host.store;
  const { lines, hasEarlier } = await transcripts.read(session, count, before);
  const turns = splitTurns(lines).map((each, index, all) => turnOf(each, !before && index === all.length - 1));
  const children = await transcripts.children(session);
  for (const turn of turns) {
    for (const call of callsOf(turn)) {
      const child = children.find((each) => each.call === call.id);
      if (child) [call.subagent] = (await readTimeline(runtime, child.id, 1)).turns;
    }
    if (turn.state === "running") markRunning(turn, runtime);
    turn.paths ??= [...new Set(callsOf(turn).flatMap(pathsOf))];
    if (turn.model) turn.usage ??= spentSoFar(turn);
  }
  return { turns, hasEarlier };
}

type TurnLines = [prompt: TranscriptLine, ...rest: TranscriptLine[]];

/** Leaves out reminders. A prompt with no trace was typed during a turn, unless that turn has none either. */
function splitTurns(lines: TranscriptLine[]): TurnLines[] {
  const turns: TurnLines[] = [];
  for (const line of lines) {
    const { message, trace, isSummary } = line;
    const turn = turns.at(-1);
    if (message.role !== "user" || isSummary) turn?.push(line);
    else if (message.injected) continue;
    else if (!trace && turn?.[0].trace) turn.push(line);
    else turns.push([line]);
  }
  return turns;
}

function turnOf([prompt, ...rest]: TurnLines, isNewest: boolean): TurnView {
  const trace = prompt.trace as TurnTrace | undefined;
  const { stop_reason, at: endedAt, ...end } = trace?.end ?? {};
  const state = trace && (stop_reason ?? (isNewest && isRunning(trace) ? "running" : "interrupted"));
  const steps: TurnView["steps"] = [];
  let calls: CallView[] = [];
  let lastAt = prompt.at;
  for (const { message, trace, at, isSummary } of rest) {
    if (message.role === "user") {
      steps.push({ kind: isSummary ? "summary" : "steering", text: clip(message.text) });
    } else if (message.role === "assistant") {
      const reply = replyOf(message, trace as ReplyTrace | undefined);
      steps.push(reply);
      calls = reply.calls;
    } else {
      const call = calls.find(({ id }) => id === message.callId);
      if (call) finish(call, message, (trace as CallTrace | undefined) ?? { duration: at - lastAt });
    }
    lastAt = at;
  }
  const duration = (state === "running" ? Date.now() : (endedAt ?? lastAt)) - prompt.at;
  const { turn: id, model, paths } = trace ?? {};
  const facts = { id, model, paths, pathCount: paths?.length, ...end };
  return { prompt: clip(prompt.message.text), at: prompt.at, duration, state, ...facts, steps };
}

function replyOf({ text, reasoning, calls }: AssistantMessage, trace?: ReplyTrace): ReplyView {
  const clipped = (_key: string, value: unknown): unknown => (typeof value === "string" ? clip(value) : value);
  return {
    kind: "reply",
    text,
    reasoning: reasoning && clip(reasoning),
    ...trace,
    // Until a result says otherwise.
    calls: calls.map(({ id, name, arguments: args }) => ({
      id,
      name,
      arguments: JSON.parse(JSON.stringify(args, clipped)),
      state: "interrupted",
    })),
  };
}

function finish(call: CallView, { ok, text }: ToolMessage, { tool = call.name, ...trace }: Partial<CallTrace>): void {
  Object.assign(call, trace, { name: tool, state: ok ? "done" : "failed", result: clip(text) });
  // An earlier release saved only the gate's verdict on a call that a hook then blocked.
  const [, reason] = /^permission denied: (the before_tool hook .*)/.exec(ok ? "" : text) ?? [];
  if (reason && call.rulings?.every(({ allowed }) => allowed)) call.rulings.push({ allowed: false, reason });
}

/** Nothing is saved when a call starts. The first with no result is running, as are those that run together with it. */
function markRunning(turn: TurnView, { registry }: Runtime): void {
  const unanswered = callsOf(turn).filter(({ state }) => state === "interrupted");
  const tools = unanswered.map(({ name }) => registry.find(name)?.tool);
  for (const [index, call] of unanswered.entries()) {
    const batch = tools.slice(0, index + 1);
    const isTogether =
      batch.every((tool) => tool?.clearance === "read") || batch.every((tool) => tool?.annotations?.parallel);
    call.state = index === 0 || isTogether ? "running" : "waiting";
  }
}

function spentSoFar(turn: TurnView): Usage {
  const spenders = [...repliesOf(turn), ...callsOf(turn).map(({ subagent }) => subagent)];
  return spenders.reduce<Usage>((sum, each) => addUsage(sum, each?.usage ?? NO_USAGE), NO_USAGE);
}

const repliesOf = ({ steps }: TurnView): ReplyView[] => steps.filter((step) => step.kind === "reply");
const callsOf = (turn: TurnView): CallView[] => repliesOf(turn).flatMap(({ calls }) => calls);
const pathsOf = ({ diffs = [], changed }: CallView): string[] => [
  ...diffs.map(({ path }) => path),
  ...(changed?.first ?? []),
];
