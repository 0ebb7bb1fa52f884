// One request to the model, with a history that it will take.

import type { Emit, Message, ModelReply, ModelRequest } from "../core/index.js";
import { info, ModelError, parseArguments, warning } from "../core/index.js";
import type { Compaction } from "./compaction/compact.js";
import { type ContextUse, contextUse, needsCompaction, tokensOf } from "./context.js";
import { inject, type Loop, remind } from "./state.js";

const MAX_OVERFLOWS = 3;
const GO_ON = "The older messages were summarised to make room. Go on with the task from where it stands.";

export async function nextRequest(
  loop: Pick<Loop, "turn" | "conversation" | "dispatcher" | "preamble" | "options">,
): Promise<[ModelRequest, ContextUse]> {
  const { turn, conversation, dispatcher, options } = loop;
  const history = { messages: conversation.messages(), session: sessionKey(conversation.id) };
  const request = { ...options, ...(await loop.preamble(turn)), ...history, isTool: dispatcher.has };
  return [request, contextUse(request, conversation.unseenTokens)];
}

/** It goes into headers, and OpenAI takes 64 characters. */
function sessionKey(id: string): string {
  return id.replace(/[^\w-]/g, "-").slice(-64);
}

export async function askModel(loop: Loop): Promise<ModelReply> {
  let [request, use] = await nextRequest(loop);
  if (needsCompaction(use, loop.model) && (await compactHistory(loop, "full")))
    [request, use] = await nextRequest(loop);
  for (let overflows = 0; ; overflows++) {
    try {
      return await record(await send(request, loop), use, loop);
    } catch (error) {
      if (!(error instanceof ModelError) || loop.keepsHistory) throw error;
      if (error.fault === "refused") return heal(request, error, loop);
      if (error.fault !== "overflow" || overflows === MAX_OVERFLOWS || !(await compactHistory(loop, "overflow")))
        throw error;
      [request, use] = await nextRequest(loop);
    }
  }
}

/** Makes room in the history. False when there is nothing to give up. */
export async function compactHistory(loop: Loop, cause: Compaction["cause"], focus?: string): Promise<boolean> {
  const { turn, model, conversation, spill } = loop;
  const [{ messages: before }, use] = await nextRequest(loop);
  // An overflow shows that the window is smaller than the request, whatever was believed.
  const window = cause === "overflow" ? Math.min(model.contextTokens, use.total) : model.contextTokens;
  const { compact } = await import("./compaction/compact.js");
  const compacted = await compact([...before], {
    model,
    turn,
    spill,
    focus,
    cause,
    window,
    fixed: use.total - use.messages,
  });
  if (!compacted) return false;
  await conversation.replace(compacted.messages);
  conversation.unseenTokens = 0;
  if (compacted.isSummarised) {
    await remind(loop, { isFresh: true });
    if (cause !== "asked") await inject(loop, GO_ON);
  }
  const how = compacted.isSummarised ? "" : ", by moving tool results to a file";
  turn.emit(
    info(`Compacted the conversation from about ${tokensOf(before)} tokens to ${tokensOf(compacted.messages)}${how}.`),
  );
  return true;
}

/** Tries the refused request with less in it. The history changes only if that helps. */
async function heal(request: ModelRequest, refusal: ModelError, loop: Loop): Promise<ModelReply> {
  const { curesFor } = await import("./compaction/heal.js");
  for (const { what, apply } of curesFor([...request.messages])) {
    const cured = { ...request, messages: await apply(loop.spill) };
    const sent = await send(cured, loop).catch((error) => {
      if (!(error instanceof ModelError && error.fault === "refused")) throw error;
    });
    if (!sent) continue;
    loop.turn.emit(warning(`${refusal.message.replace(/ Check the model's name.*/, "")} It goes on without ${what}.`));
    await loop.conversation.replace(cured.messages);
    return record(sent, contextUse(cured, 0), loop);
  }
  throw refusal;
}

interface Sent {
  reply: ModelReply;
  duration: number;
}

async function send(request: ModelRequest, { turn, model, conversation, log }: Loop): Promise<Sent> {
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
  return { reply, duration: Math.round(performance.now() - began) };
}

async function record({ reply, duration }: Sent, use: ContextUse, { turn, conversation }: Loop): Promise<ModelReply> {
  const { text, reasoning, replay, usage } = reply;
  turn.spend?.(usage);
  conversation.unseenTokens = Math.max(usage.input_tokens - (use.system + use.tools + use.messages), 0);
  // Broken arguments left in the history would make some servers refuse every later request.
  const calls = await Promise.all(
    reply.calls.map(async (call) => ({ ...call, arguments: await parseArguments(call.arguments).catch(() => ({})) })),
  );
  const message: Message = { role: "assistant", text, reasoning, replay, calls };
  await conversation.add(message, { usage, duration });
  return reply;
}
