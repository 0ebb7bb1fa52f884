import { parseArguments } from "../core/arguments.js";
import type { Dispatcher } from "../core/dispatcher.js";
import { ModelError } from "../core/errors.js";
import { info, type Usage } from "../core/event.js";
import type { Model, ModelReply, ModelRequest, Thinking } from "../core/model.js";
import type { Turn } from "../core/turn.js";
import type { Log } from "../host/log.js";
import type { Conversation } from "./conversation.js";
import { estimateTokens, tokensOf, tokensOfTool } from "./tokens.js";

const COMPACT_AT = 0.8;

export interface Setting {
  model: Model;
  thinking: Thinking;
  system: string;
  turn: Turn;
  /** Every request's usage is added here. */
  spend(usage: Usage): void;
  /** Adds the features' reminders to a history that has lost them. */
  remindAfresh(): Promise<void>;
}

/** Where the context window goes, in tokens. */
export interface ContextUse {
  system: number;
  tools: number;
  messages: number;
  total: number;
}

interface Measured {
  request: ModelRequest;
  use: ContextUse;
}

/** One request and its reply, with the history kept inside the context window. */
export interface Exchanger {
  exchange(setting: Setting): Promise<ModelReply>;
  /** False when there was nothing to summarise. */
  compact(setting: Setting): Promise<boolean>;
  measure(setting: Pick<Setting, "system" | "turn">): Promise<ContextUse>;
}

export function createExchanger(conversation: Conversation, dispatcher: Dispatcher, log: Log): Exchanger {
  /** How far the provider's last count was above our estimate. A lower count is not believed: caches shrink it. */
  let underestimate = 0;

  async function requestFor({
    system,
    turn,
    thinking = "auto",
  }: Partial<Setting> & Pick<Setting, "system" | "turn">): Promise<ModelRequest> {
    return {
      system,
      thinking,
      messages: conversation.messages(),
      tools: await dispatcher.advertised(turn),
      isTool: dispatcher.has,
    };
  }

  function useOf(request: ModelRequest): ContextUse {
    const parts = {
      system: estimateTokens(request.system),
      tools: request.tools.reduce((sum, tool) => sum + tokensOfTool(tool), 0),
      messages: tokensOf(request.messages),
    };
    return { ...parts, total: parts.system + parts.tools + parts.messages + underestimate };
  }

  async function compactHistory({ model, turn, spend, remindAfresh }: Setting): Promise<boolean> {
    const { compact } = await import("./compact.js");
    const before = conversation.messages();
    const compacted = await compact(before, model, turn);
    if (!compacted) return false;
    spend(compacted.usage);
    await conversation.replace(compacted.messages);
    await remindAfresh();
    underestimate = 0;
    turn.emit(
      info(`Compacted the conversation from about ${tokensOf(before)} tokens to ${tokensOf(compacted.messages)}.`),
    );
    return true;
  }

  async function prepare(setting: Setting): Promise<Measured> {
    const request = await requestFor(setting);
    return { request, use: useOf(request) };
  }

  async function send({ request, use }: Measured, { model, turn, spend }: Setting): Promise<ModelReply> {
    let streamed = "";
    const emit: Turn["emit"] = (event) => {
      if (event.type === "text") streamed += event.text;
      turn.emit(event);
    };
    const sinceLastReply = request.messages.slice(
      request.messages.findLastIndex(({ role }) => role === "assistant") + 1,
    );
    log("request", {
      model: model.name,
      messages: request.messages.length,
      tools: request.tools.length,
      sinceLastReply,
    });
    const began = performance.now();
    const reply = await model.send(request, { signal: turn.signal, emit }).catch(async (error) => {
      // The user has read this much, and their next prompt may speak of it.
      if (turn.signal.aborted && streamed) await conversation.add({ role: "assistant", text: streamed, calls: [] });
      throw error;
    });
    log("reply", reply);
    spend(reply.usage);
    underestimate = Math.max(reply.usage.input_tokens - (use.system + use.tools + use.messages), 0);
    // Broken arguments left in the history would make some servers refuse every later request.
    const calls = reply.calls.map(async (call) => ({
      ...call,
      arguments: await parseArguments(call.arguments).catch(() => ({})),
    }));
    const { text, reasoning, replay } = reply;
    const trace = { usage: reply.usage, duration: Math.round(performance.now() - began) };
    await conversation.add({ role: "assistant", text, reasoning, replay, calls: await Promise.all(calls) }, trace);
    return reply;
  }

  return {
    compact: compactHistory,
    measure: async (setting) => useOf(await requestFor(setting)),
    async exchange(setting) {
      let measured = await prepare(setting);
      const { total, messages } = measured.use;
      const window = setting.model.contextTokens;
      // When the instructions and tools are what fills the window, a summary would gain nothing, round after round.
      const isWorthIt = total > window * COMPACT_AT && messages + underestimate > window * 0.2;
      if (isWorthIt && (await compactHistory(setting))) measured = await prepare(setting);
      try {
        return await send(measured, setting);
      } catch (error) {
        if (!(error instanceof ModelError && error.fault === "overflow" && (await compactHistory(setting))))
          throw error;
        return send(await prepare(setting), setting);
      }
    },
  };
}
