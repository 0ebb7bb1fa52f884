import type { Dispatcher } from "../core/dispatcher.js";
import type { StopReason } from "../core/event.js";
import type { ModelReply } from "../core/model.js";
import type { CallRequest, ToolResult } from "../core/tool.js";
import type { Turn } from "../core/turn.js";
import type { Conversation } from "./conversation.js";
import { repeatCounter } from "./repeats.js";

const REPEATS_TO_WARN = 3;
const REPEATS_TO_STOP = 4;
const WARNING = "You have made the same call three times with the same result. Do something else, or give your answer.";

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
  for (let round = 1; maxRounds === 0 || round <= maxRounds; round++) {
    const { calls, truncated } = await askModel();
    if (calls.length === 0 && !isSteered()) return truncated ? "length" : "done";

    const results: [CallRequest, ToolResult][] = [];
    for await (const [call, result] of dispatcher.runRound(calls, turn)) {
      const { ok, text, images } = result;
      await conversation.add({ role: "tool", callId: call.id, name: call.name, ok, text, images });
      results.push([call, result]);
    }
    turn.signal.throwIfAborted();

    const repeats = calls.length > 0 ? countRepeats(results) : 0;
    if (repeats === REPEATS_TO_WARN) await conversation.add({ role: "user", injected: true, text: WARNING });
    if (repeats === REPEATS_TO_STOP) return "repeated_calls";
  }
  return "max_rounds";
}
