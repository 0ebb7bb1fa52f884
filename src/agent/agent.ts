import type { Image, Message, Model, StopReason, Thinking, Turn, TurnEnd, TurnHandlers, Usage } from "../core/index.js";
import { messageOf, NO_USAGE, warning } from "../core/index.js";
import { type ContextUse, contextUse } from "./context.js";
import { compactHistory, type Loop, nextRequest, type Prompt, runLoop } from "./loop.js";
import { keepPreamble, type Preamble, type PreambleParts } from "./preamble.js";

export interface AgentParts extends PreambleParts, Pick<Loop, "maxRounds" | "log"> {
  handlers: readonly TurnHandlers[];
}

/** Who answers a turn. It can change from one turn to the next. */
export interface ModelSetup {
  model: Model;
  thinking: Thinking;
}

/** One conversation's turns. */
export interface TurnRunner {
  /** Emits everything from `turn_start` to `turn_end` on the turn, and never rejects. */
  run(prompt: Prompt, setup: ModelSetup, turn: Turn): Promise<TurnEnd>;
  /** Queues a message for the next round. The function that it gives withdraws the message, and says if it was still queued. */
  steer(text: string, images?: Image[]): () => boolean;
  compact(setup: ModelSetup, turn: Turn): Promise<boolean>;
  measure(turn: Turn): Promise<ContextUse>;
  preamble(turn: Turn): Promise<Preamble>;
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

export function createTurnRunner(given: AgentParts): TurnRunner {
  const { conversation, dispatcher, maxRounds, log } = given;
  const keeper = keepPreamble(given);
  const handlers = [keeper, ...given.handlers];
  const parts = { conversation, dispatcher, maxRounds, log, preamble: keeper.current };
  const steering = new Set<Prompt>();
  const total = { ...NO_USAGE };

  /** `end` collects the turn's usage and its latest answer. */
  function loopFor({ model, thinking }: ModelSetup, turn: Turn, end?: TurnEnd): Loop {
    turn.spend = (spent) => {
      for (const usage of end ? [total, end.usage] : [total]) addUsage(usage, spent);
    };
    return {
      ...parts,
      turn,
      model,
      steering,
      options: { thinking },
      async reminders(moment) {
        const texts = [];
        for (const each of handlers) if (each.remind) texts.push((await each.remind(turn, moment)) ?? "");
        return texts.filter(Boolean);
      },
      async onReply({ text }) {
        if (end) end.answer = text;
        for (const each of handlers) if (each.afterReply) await each.afterReply(text, turn);
      },
    };
  }

  async function run(prompt: Prompt, setup: ModelSetup, turn: Turn): Promise<TurnEnd> {
    const end: TurnEnd = { type: "turn_end", answer: "", stop_reason: "done", usage: { ...NO_USAGE } };
    const model = `${setup.model.backend}/${setup.model.name}`;
    turn.emit({ type: "turn_start", session: conversation.id, model });
    try {
      const opening: Message = { role: "user", ...prompt };
      end.stop_reason = await runLoop(loopFor(setup, turn, end), [opening], { model, pid: process.pid });
      end.error = STOPS[end.stop_reason];
    } catch (error) {
      log("turn failed", { error });
      end.stop_reason = turn.signal.aborted ? "cancelled" : "error";
      end.error = STOPS[end.stop_reason] ?? messageOf(error);
    }
    await conversation.endTurn(end).catch((error) => log("turn end not saved", { error }));
    await finishTurn(handlers, turn, end);
    turn.emit(end);
    return end;
  }

  return {
    run,
    usage: total,
    preamble: keeper.current,
    steer(text, images) {
      const message = { text, images };
      steering.add(message);
      return () => steering.delete(message);
    },
    compact: (setup, turn) => compactHistory(loopFor(setup, turn)),
    async measure(turn) {
      const request = await nextRequest({ ...parts, turn, options: { thinking: "auto" } });
      return contextUse(request, conversation.unseenTokens);
    },
  };
}

function addUsage(sum: Usage, more: Usage): void {
  for (const key of Object.keys(NO_USAGE) as (keyof Usage)[]) sum[key] += more[key];
}

/** The work is done by now, so a feature that fails here only warns. */
export async function finishTurn(handlers: readonly TurnHandlers[], turn: Turn, end: TurnEnd): Promise<void> {
  for (const each of handlers) await each.afterTurn?.(turn, end).catch((error) => turn.emit(warning(messageOf(error))));
}
