import { CheckError, info, lines, plural, summarise, type Turn, tailOf } from "../../core/index.js";
import { runTurnEndHooks } from "../../dispatch/hooks.js";
import type { Feature } from "../feature.js";
import { remindOfLooseEnds } from "./loose-ends.js";

/** What stands between the model's answer and the end of a turn: the user's check, their hooks, and one reminder. */
export const finish: Feature = (context) => {
  const { host } = context;
  const { until, until_tries, finish_reminder } = host.settings.agent;
  const reminder = finish_reminder ? remindOfLooseEnds(context) : undefined;
  const failures = new WeakMap<Turn, number>();
  /** The turns whose hooks have seen their last answer. */
  const hooked = new WeakSet<Turn>();

  function sendBack(turn: Turn, what: string, output: string): string {
    const count = (failures.get(turn) ?? 0) + 1;
    failures.set(turn, count);
    if (count >= until_tries)
      throw new CheckError(`${what} still fails after ${plural(count, "try", "tries")}:\n${tailOf(output, 2000)}`);
    return `${what} failed, so the task is not done. Fix the cause, not the check.\n${output}`;
  }

  return {
    onEvent: reminder?.onEvent,
    async beforeStop(answer, turn) {
      const looseEnds = reminder?.take(turn);
      if (looseEnds) {
        turn.emit(info("The model is reminded to check its edits and finish its steps."));
        return looseEnds;
      }
      // In plan mode nothing can be fixed, and the answer is a plan.
      const failure =
        until && host.mode() !== "plan" && (await (await import("./check.js")).runCheck(until, turn, context));
      if (failure) return sendBack(turn, `The check \`${summarise(until, 100)}\``, failure);
      const complaints = await runTurnEndHooks(host, turn, { answer, stop_reason: "done" }, true);
      turn.signal.throwIfAborted();
      if (complaints.length === 0) return void hooked.add(turn);
      const text = host.secrets.redact(lines(...complaints));
      turn.emit(info(`The turn is not done: ${summarise(text, 300)}`));
      return sendBack(turn, "A check", text);
    },
    async afterTurn(turn, end) {
      if (!hooked.has(turn)) await runTurnEndHooks(host, turn, end);
    },
  };
};
