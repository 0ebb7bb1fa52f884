import type { Dispatcher } from "../core/dispatcher.js";
import { messageOf } from "../core/errors.js";
import { NO_USAGE, type StopReason, type TurnEnd, type Usage, warning } from "../core/event.js";
import type { Feature } from "../core/feature.js";
import type { Image } from "../core/message.js";
import type { Model, ModelReply, Thinking } from "../core/model.js";
import type { Turn } from "../core/turn.js";
import type { Log } from "../host/log.js";
import type { Conversation } from "./conversation.js";
import { type ContextUse, createExchanger, type Setting } from "./exchange.js";
import { runLoop } from "./loop.js";

export interface AgentParts {
  conversation: Conversation;
  dispatcher: Dispatcher;
  features: Feature[];
  system: string;
  maxRounds: number;
  log: Log;
}

export interface Prompt {
  text: string;
  images?: Image[];
}

/** Who answers a turn. It can change from one turn to the next. */
export interface Mind {
  model: Model;
  thinking: Thinking;
}

/** One conversation's turns. */
export interface Agent {
  /** Emits everything from `turn_start` to `turn_end` on the turn, and never rejects. */
  run(prompt: Prompt, mind: Mind, turn: Turn): Promise<TurnEnd>;
  /** Queues a message for the next round. The function that it gives withdraws the message, and says if it was still queued. */
  steer(text: string, images?: Image[]): () => boolean;
  compact(mind: Mind, turn: Turn): Promise<boolean>;
  measure(turn: Turn): Promise<ContextUse>;
  /** Of every turn so far. */
  readonly usage: Usage;
}

const STOPS: Partial<Record<StopReason, string>> = {
  cancelled: "The turn was cancelled.",
  max_rounds: "The turn ran out of rounds. Ask it to go on, or raise --max-rounds.",
  repeated_calls:
    "The model kept making the same call, so the turn was stopped. Reword the task, or try a larger model.",
  length: "The reply was cut at the model's output limit. Ask it to go on.",
};

export function createAgent({ conversation, dispatcher, features, system, maxRounds, log }: AgentParts): Agent {
  const exchanger = createExchanger(conversation, dispatcher, log);
  const steering = new Set<Prompt>();
  const total = { ...NO_USAGE };

  async function remind(turn: Turn, moment: { prompt?: string; isFresh: boolean }): Promise<void> {
    for (const feature of features) {
      const text = await feature.remind?.(turn, moment);
      if (text) await conversation.add({ role: "user", injected: true, text });
    }
  }

  function settingFor(mind: Mind, turn: Turn, usage: Usage): Setting {
    function spend(spent: Usage): void {
      for (const key of Object.keys(NO_USAGE) as (keyof Usage)[]) {
        usage[key] += spent[key];
        total[key] += spent[key];
      }
    }
    return { ...mind, system, turn, spend, remindAfresh: () => remind(turn, { isFresh: true }) };
  }

  async function run(prompt: Prompt, mind: Mind, turn: Turn): Promise<TurnEnd> {
    const end: TurnEnd = { type: "turn_end", answer: "", stop_reason: "done", usage: { ...NO_USAGE } };
    const setting = settingFor(mind, turn, end.usage);
    turn.spend = setting.spend;
    let isFirst = true;

    async function askModel(): Promise<ModelReply> {
      turn.signal.throwIfAborted();
      if (!isFirst) await remind(turn, { isFresh: false });
      isFirst = false;
      for (const message of steering) {
        steering.delete(message);
        await conversation.add({ role: "user", ...message });
        turn.emit({ type: "steered", text: message.text });
      }
      const reply = await exchanger.exchange(setting);
      end.answer = reply.text;
      for (const feature of features) await feature.afterReply?.(reply.text, turn);
      return reply;
    }

    const model = `${mind.model.backend}/${mind.model.name}`;
    turn.emit({ type: "turn_start", session: conversation.id, model });
    try {
      await remind(turn, { prompt: prompt.text, isFresh: conversation.messages().length === 0 });
      await conversation.add({ role: "user", ...prompt }, { model, pid: process.pid });
      end.stop_reason = await runLoop({
        turn,
        conversation,
        dispatcher,
        maxRounds,
        askModel,
        isSteered: () => steering.size > 0,
      });
      end.error = STOPS[end.stop_reason];
    } catch (error) {
      log("turn failed", { error });
      end.stop_reason = turn.signal.aborted ? "cancelled" : "error";
      end.error = STOPS[end.stop_reason] ?? messageOf(error);
    }
    await conversation.endTurn(end).catch((error) => log("turn end not saved", { error }));
    await finishTurn(features, turn, end);
    turn.emit(end);
    return end;
  }

  return {
    run,
    usage: total,
    steer(text, images) {
      const message = { text, images };
      steering.add(message);
      return () => steering.delete(message);
    },
    compact: (mind, turn) => exchanger.compact(settingFor(mind, turn, { ...NO_USAGE })),
    measure: (turn) => exchanger.measure({ system, turn }),
  };
}

/** The work is done by now, so a feature that fails here only warns. */
export async function finishTurn(features: Feature[], turn: Turn, end: TurnEnd): Promise<void> {
  for (const feature of features)
    await feature.afterTurn?.(turn, end).catch((error) => turn.emit(warning(messageOf(error))));
}
