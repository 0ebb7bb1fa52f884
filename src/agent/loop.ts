import type { Dispatcher } from "../core/dispatcher.js";
import { ModelError } from "../core/errors.js";
import type { StopReason } from "../core/event.js";
import type { ModelReply } from "../core/model.js";
import type { CallRequest, ToolResult } from "../core/tool.js";
import type { Turn } from "../core/turn.js";
import type { Conversation } from "./conversation.js";
import { repeatCounter } from "./repeats.js";

const REPEATS_TO_WARN = 3;
const REPEATS_TO_STOP = 4;
const WARNING = "You have made the same call three times with the same result. Do something else, or give your answer.";
const NUDGE = "Your reply was empty. Go on with the task, or give your answer.";

export interface Loop {
  turn: Turn;
  conversation: Conversation;
  dispatcher: Dispatcher;
  /** 0 is no limit. */
  maxRounds: number;
  /** Sends the history, and adds the reply to it. */
  askModel(): Promise<ModelReply>;
  /** Whether the user has typed something that the model has not seen. */
  isSteered(): boolean;
}

/** Ask the model, run its calls, repeat. */
export async function runLoop({
  turn,
  conversation,
  dispatcher,
  maxRounds,
  askModel,
  isSteered,
}: Loop): Promise<StopReason> {
  const countRepeats = repeatCounter();
  let wasSilent = false;
  for (let round = 1; maxRounds === 0 || round <= maxRounds; round++) {
    const { text: answer, calls, truncated } = await askModel();
    if (calls.length === 0 && !isSteered()) {
      if (truncated || answer.trim()) return truncated ? "length" : "done";
      if (wasSilent) throw new ModelError("The model gave an empty reply twice. Try again, or try another model.");
      await conversation.add({ role: "user", injected: true, text: NUDGE });
    }
    wasSilent = calls.length === 0;

    const results: [CallRequest, ToolResult][] = [];
    for await (const [call, result] of dispatcher.runRound(calls, turn)) {
      const { ok, text, images, trace } = result;
      await conversation.add({ role: "tool", callId: call.id, name: call.name, ok, text, images }, trace);
      results.push([call, result]);
    }
    turn.signal.throwIfAborted();

    const repeats = calls.length > 0 ? countRepeats(results) : 0;
    if (repeats === REPEATS_TO_WARN) await conversation.add({ role: "user", injected: true, text: WARNING });
    if (repeats === REPEATS_TO_STOP) return "repeated_calls";
  }
  return "max_rounds";
}
