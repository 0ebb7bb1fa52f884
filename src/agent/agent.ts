import type { Image, Message, Model, StopReason, Thinking, Turn, TurnEnd, TurnHandlers, Usage } from "../core/index.js";
import { addUsage, CheckError, ModelError, messageOf, NO_USAGE, warning } from "../core/index.js";
import type { AnswerForm } from "./answer.js";
import { compactHistory, nextRequest } from "./ask.js";
import { describeSpent } from "./budget.js";
import type { ContextUse } from "./context.js";
import { runLoop } from "./loop.js";
import { keepPreamble, type Preamble, type PreambleParts } from "./preamble.js";
import type { Loop, Prompt } from "./state.js";

export interface AgentParts extends PreambleParts, Pick<Loop, "maxRounds"> {
  handlers: readonly TurnHandlers[];
}

/** Who answers a turn. It can change from one turn to the next. */
export interface ModelSetup {
  model: Model;
  thinking: Thinking;
  temperature?: number;
}

export interface Opening extends Prompt {
  /** Messages that come before the prompt. */
  earlier?: Message[];
  form?: AnswerForm;
}

/** One conversation's turns. */
export interface TurnRunner {
  /** Emits everything from `turn_start` to `turn_end` on the turn, and never rejects. */
  run(opening: Opening, setup: ModelSetup, turn: Turn): Promise<TurnEnd>;
  /** Queues a message for the next round. The function that it gives withdraws the message, and says if it was still queued. */
  steer(text: string, images?: Image[]): () => boolean;
  /** `focus` is what the user wants the summary to keep. */
  compact(setup: ModelSetup, turn: Turn, focus?: string): Promise<boolean>;
  measure(turn: Turn): Promise<ContextUse>;
  preamble(turn: Turn): Promise<Preamble>;
  /** Of every turn so far, also before a resume, and of their subagents. */
  readonly usage: Usage;
}

const describeStops = (maxRounds: number, turn: Turn): Partial<Record<StopReason, string>> => ({
  cancelled: "The turn was cancelled.",
  max_rounds: `The turn ran out of rounds after ${maxRounds}. Ask it to go on, or raise --max-rounds.`,
  repeated_calls:
    "The model kept making the same call, so the turn was stopped. Reword the task, or try a larger model.",
  budget: `${describeSpent(turn)} Ask it to go on, or raise --max-cost.`,
  length: "The reply was cut at the model's output limit. Ask it to go on.",
});

export function createTurnRunner(given: AgentParts): TurnRunner {
  const { conversation, dispatcher, maxRounds, host } = given;
  const { log } = host;
  const keeper = keepPreamble(given);
  const handlers = [keeper, ...given.handlers];
  const parts = { conversation, dispatcher, maxRounds, log, preamble: keeper.current };
  const steering = new Set<Prompt>();
  const total = conversation.record<Usage>("usage");

  async function spill(text: string): Promise<string | undefined> {
    return host.spills.save([], host.secrets.redact(text)).catch((error) => void log("not spilled", { error }));
  }

  /** `end` collects the turn's usage and its latest answer. */
  function loopFor({ model, thinking, temperature }: ModelSetup, turn: Turn, end?: TurnEnd): Loop {
    const { spend: above } = turn;
    turn.spend = (spent) => {
      above?.(spent);
      if (end) end.usage = addUsage(end.usage, spent);
      total.value = addUsage(total.value ?? NO_USAGE, spent);
      total.save().catch((error) => log("usage not saved", { error }));
    };
    return {
      ...parts,
      turn,
      model,
      steering,
      spill: dispatcher.has("read_file") ? spill : undefined,
      options: { thinking, temperature },
      async reminders(moment) {
        const texts = [];
        for (const each of handlers) if (each.remind) texts.push((await each.remind(turn, moment)) ?? "");
        return texts.filter(Boolean);
      },
      async objectTo(answer) {
        for (const each of handlers) {
          const objection = await each.beforeStop?.(answer, turn);
          if (objection) return objection;
        }
        return undefined;
      },
      async onReply({ text }) {
        if (end) end.answer = text;
        for (const each of handlers) if (each.afterReply) await each.afterReply(text, turn);
      },
    };
  }

  async function run({ earlier = [], form, ...prompt }: Opening, setup: ModelSetup, turn: Turn): Promise<TurnEnd> {
    const end: TurnEnd = { type: "turn_end", answer: "", stop_reason: "done", usage: { ...NO_USAGE } };
    const stops = describeStops(maxRounds, turn);
    const model = `${setup.model.backend}/${setup.model.name}`;
    turn.emit({ type: "turn_start", session: conversation.id, model });
    try {
      const loop = loopFor(setup, turn, end);
      const opening: Message[] = [...earlier, ...(form ? holdTo(form, loop) : []), { role: "user", ...prompt }];
      end.stop_reason = await runLoop(loop, opening, { model, pid: process.pid, turn: turn.id });
      end.error = stops[end.stop_reason];
      if (end.stop_reason === "done") Object.assign(end, form?.accepted);
    } catch (error) {
      log("turn failed", { error });
      end.stop_reason = turn.signal.aborted ? "cancelled" : stopReasonOf(error);
      end.error = stops[end.stop_reason] ?? messageOf(error);
    }
    await conversation.endTurn(end).catch((error) => log("turn end not saved", { error }));
    await finishTurn(handlers, turn, end);
    turn.emit(end);
    return end;
  }

  return {
    run,
    get usage() {
      return total.value ?? NO_USAGE;
    },
    preamble: keeper.current,
    steer(text, images) {
      const message = { text, images };
      steering.add(message);
      return () => steering.delete(message);
    },
    compact: (setup, turn, focus) => compactHistory(loopFor(setup, turn), "asked", focus),
    async measure(turn) {
      const [, use] = await nextRequest({ ...parts, turn, options: { thinking: "auto" } });
      return use;
    },
  };
}

function stopReasonOf(error: unknown): StopReason {
  if (error instanceof CheckError) return "check_failed";
  return error instanceof ModelError && error.fault === "filtered" ? "refusal" : "error";
}

/** Has the loop send back an answer that does not fit, and gives the message that tells the model so beforehand. */
function holdTo(form: AnswerForm, loop: Loop): Message[] {
  loop.options.schema = form.schema;
  const { objectTo } = loop;
  loop.objectTo = async (answer) => {
    const miss = await form.objectTo(answer);
    loop.options.isAnswerDue = miss !== undefined;
    return miss ?? objectTo?.(answer);
  };
  return [{ role: "user", injected: true, text: form.instruction }];
}

/** The work is done by now, so a feature that fails here only warns. */
export async function finishTurn(handlers: readonly TurnHandlers[], turn: Turn, end: TurnEnd): Promise<void> {
  for (const each of handlers) await each.afterTurn?.(turn, end).catch((error) => turn.emit(warning(messageOf(error))));
}
