// The one loop, for the main agent, subagents and workflows' chats. Nothing else adds to a history.

import { createHash } from "node:crypto";
import {
  type CallRequest,
  type Message,
  ModelError,
  type StopReason,
  type ToolResult,
  type Trace,
} from "../core/index.js";
import { askModel } from "./ask.js";
import { messageFor } from "./results.js";
import { append, inject, type Loop, remind } from "./state.js";

const REPEATS_TO_WARN = 3;
const REPEATS_TO_STOP = 4;
const WARNING = "You have made the same call three times with the same result. Do something else, or give your answer.";
const NUDGE = "Your reply was empty. Go on with the task, or give your answer.";

/** Adds the messages that start a turn. Then: ask the model, run its calls, repeat. */
export async function runLoop(loop: Loop, opening: Message[], trace?: Trace): Promise<StopReason> {
  const { turn, conversation, dispatcher, maxRounds } = loop;
  const countRepeats = repeatCounter();
  let wasSilent = false;

  await remind(loop, { prompt: opening.at(-1)?.text, isFresh: conversation.messages().length === 0 });
  for (const message of opening) await append(loop, message, message === opening.at(-1) ? trace : undefined);

  for (let round = 1; maxRounds === 0 || round <= maxRounds; round++) {
    turn.signal.throwIfAborted();
    if (turn.isOverBudget?.()) return "budget";
    if (round > 1) await remind(loop, { isFresh: false });
    await takeSteering(loop);
    const reply = await askModel(loop);
    await loop.onReply?.(reply);

    const { text: answer, calls, truncated } = reply;
    if (calls.length === 0 && !loop.steering?.size) {
      if (truncated) return "length";
      if (wasSilent && !answer.trim())
        throw new ModelError("The model gave an empty reply twice. Try again, or try another model.");
      const objection = answer.trim() ? await loop.objectTo?.(answer) : NUDGE;
      if (!objection) return "done";
      // Whoever joins the pieces of text must not run this answer into the next.
      if (answer.trim()) turn.emit({ type: "text", text: "\n\n" });
      await inject(loop, objection);
    }
    wasSilent = calls.length === 0 && !answer.trim();

    const results: [CallRequest, ToolResult][] = [];
    for await (const [call, result] of dispatcher.runRound(calls, turn)) {
      await append(loop, messageFor(call, result, conversation), result.trace);
      results.push([call, result]);
    }
    turn.signal.throwIfAborted();

    const repeats = calls.length > 0 ? countRepeats(results) : 0;
    if (repeats === REPEATS_TO_WARN) await inject(loop, WARNING);
    if (repeats === REPEATS_TO_STOP) return "repeated_calls";
  }
  return "max_rounds";
}

async function takeSteering(loop: Loop): Promise<void> {
  const { steering, turn } = loop;
  for (const message of steering ?? []) {
    steering?.delete(message);
    await append(loop, { role: "user", ...message });
    turn.emit({ type: "steered", text: message.text });
  }
}

/**
 * Counts how often a round has made the same calls and got the same results, since the last round that brought
 * anything new. So a cycle of several rounds counts too, and polling that makes progress does not.
 */
function repeatCounter(): (round: [CallRequest, ToolResult][]) => number {
  const seen = new Set<string>();
  const counts = new Map<string, number>();
  return (round) => {
    const outcomes = round.map(([call, { text }]) => [call.name, call.arguments, text.replace(/spill:\/\/\w+/, "")]);
    const signature = createHash("sha1").update(JSON.stringify(outcomes)).digest("base64");
    if (!seen.has(signature)) counts.clear();
    seen.add(signature);
    const count = (counts.get(signature) ?? 0) + 1;
    counts.set(signature, count);
    return count;
  };
}
