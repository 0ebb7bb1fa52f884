// The one loop, for the main agent, subagents and workflows' chats. Nothing else adds to a history.

import { createHash } from "node:crypto";
import type {
  CallRequest,
  Dispatcher,
  Emit,
  Image,
  Message,
  Model,
  ModelReply,
  ModelRequest,
  Moment,
  StopReason,
  ToolResult,
  Trace,
  Turn,
} from "../core/index.js";
import { info, ModelError, parseArguments } from "../core/index.js";
import type { Log } from "../host/log.js";
import { type ContextUse, contextUse, needsCompaction, tokensOf } from "./context.js";
import type { Conversation } from "./conversation.js";
import type { Preamble } from "./preamble.js";

const REPEATS_TO_WARN = 3;
const REPEATS_TO_STOP = 4;
const WARNING = "You have made the same call three times with the same result. Do something else, or give your answer.";
const NUDGE = "Your reply was empty. Go on with the task, or give your answer.";

export interface Prompt {
  text: string;
  images?: Image[];
}

export interface Loop {
  turn: Turn;
  model: Pick<Model, "name" | "contextTokens" | "send">;
  conversation: Conversation;
  dispatcher: Dispatcher;
  log: Log;
  preamble(turn: Turn): Promise<Preamble>;
  /** What every request has besides the preamble and the history. */
  options: Omit<ModelRequest, keyof Preamble | "messages" | "isTool">;
  /** 0 is no limit. */
  maxRounds: number;
  /** What the user has typed and the model has not seen. */
  steering?: Set<Prompt>;
  /** Texts to add before a request. */
  reminders?(moment: Moment): Promise<string[]>;
  onReply?(reply: ModelReply): Promise<void> | void;
}

/** Adds the messages that start a turn. Then: ask the model, run its calls, repeat. */
export async function runLoop(loop: Loop, opening: Message[], trace?: Trace): Promise<StopReason> {
  const { turn, conversation, dispatcher, maxRounds } = loop;
  const countRepeats = repeatCounter();
  let wasSilent = false;

  await remind(loop, { prompt: opening.at(-1)?.text, isFresh: conversation.messages().length === 0 });
  for (const message of opening) await conversation.add(message, trace);

  for (let round = 1; maxRounds === 0 || round <= maxRounds; round++) {
    turn.signal.throwIfAborted();
    if (round > 1) await remind(loop, { isFresh: false });
    await takeSteering(loop);
    const reply = await askModel(loop);
    await loop.onReply?.(reply);

    const { text: answer, calls, truncated } = reply;
    if (calls.length === 0 && !loop.steering?.size) {
      if (truncated || answer.trim()) return truncated ? "length" : "done";
      if (wasSilent) throw new ModelError("The model gave an empty reply twice. Try again, or try another model.");
      await inject(loop, NUDGE);
    }
    wasSilent = calls.length === 0;

    const results: [CallRequest, ToolResult][] = [];
    for await (const [call, result] of dispatcher.runRound(calls, turn)) {
      const { ok, text, images } = result;
      await conversation.add({ role: "tool", callId: call.id, name: call.name, ok, text, images }, result.trace);
      results.push([call, result]);
    }
    turn.signal.throwIfAborted();

    const repeats = calls.length > 0 ? countRepeats(results) : 0;
    if (repeats === REPEATS_TO_WARN) await inject(loop, WARNING);
    if (repeats === REPEATS_TO_STOP) return "repeated_calls";
  }
  return "max_rounds";
}

export async function nextRequest(
  loop: Pick<Loop, "turn" | "conversation" | "dispatcher" | "preamble" | "options">,
): Promise<ModelRequest> {
  const { turn, conversation, dispatcher, options } = loop;
  return { ...options, ...(await loop.preamble(turn)), messages: conversation.messages(), isTool: dispatcher.has };
}

/** Replaces the older part of the history with a summary. False when there is nothing to summarise. */
export async function compactHistory(loop: Loop): Promise<boolean> {
  const { turn, model, conversation } = loop;
  const before = conversation.messages();
  const compacted = await (await import("./compact.js")).compact(before, model, turn);
  if (!compacted) return false;
  turn.spend?.(compacted.usage);
  await conversation.replace(compacted.messages);
  conversation.unseenTokens = 0;
  await remind(loop, { isFresh: true });
  turn.emit(
    info(`Compacted the conversation from about ${tokensOf(before)} tokens to ${tokensOf(compacted.messages)}.`),
  );
  return true;
}

function inject({ conversation }: Loop, text: string): Promise<void> {
  return conversation.add({ role: "user", injected: true, text });
}

async function remind(loop: Loop, moment: Moment): Promise<void> {
  for (const text of (await loop.reminders?.(moment)) ?? []) await inject(loop, text);
}

async function takeSteering({ steering, conversation, turn }: Loop): Promise<void> {
  for (const message of steering ?? []) {
    steering?.delete(message);
    await conversation.add({ role: "user", ...message });
    turn.emit({ type: "steered", text: message.text });
  }
}

/** One request, with the history kept inside the context window. */
async function askModel(loop: Loop): Promise<ModelReply> {
  async function measured(): Promise<[ModelRequest, ContextUse]> {
    const request = await nextRequest(loop);
    return [request, contextUse(request, loop.conversation.unseenTokens)];
  }
  let [request, use] = await measured();
  if (needsCompaction(use, loop.model) && (await compactHistory(loop))) [request, use] = await measured();
  try {
    return await send(request, use, loop);
  } catch (error) {
    if (!(error instanceof ModelError && error.fault === "overflow" && (await compactHistory(loop)))) throw error;
    return send(...(await measured()), loop);
  }
}

async function send(
  request: ModelRequest,
  use: ContextUse,
  { turn, model, conversation, log }: Loop,
): Promise<ModelReply> {
  const { messages, tools } = request;
  const sinceLastReply = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
  log("request", { model: model.name, messages: messages.length, tools: tools.length, sinceLastReply });

  let streamed = "";
  const emit: Emit = (event) => {
    if (event.type === "text") streamed += event.text;
    turn.emit(event);
  };
  const began = performance.now();
  const reply = await model.send(request, { signal: turn.signal, emit }).catch(async (error) => {
    // The user has read this much, and their next prompt may speak of it.
    if (turn.signal.aborted && streamed) await conversation.add({ role: "assistant", text: streamed, calls: [] });
    throw error;
  });
  log("reply", reply);

  const { text, reasoning, replay, usage } = reply;
  turn.spend?.(usage);
  conversation.unseenTokens = Math.max(usage.input_tokens - (use.system + use.tools + use.messages), 0);
  // Broken arguments left in the history would make some servers refuse every later request.
  const calls = await Promise.all(
    reply.calls.map(async (call) => ({ ...call, arguments: await parseArguments(call.arguments).catch(() => ({})) })),
  );
  const trace = { usage, duration: Math.round(performance.now() - began) };
  await conversation.add({ role: "assistant", text, reasoning, replay, calls }, trace);
  return reply;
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
