import type { Answer, Question } from "../core/question.js";
import type { Turn } from "../core/turn.js";

/** The end of each asker's queue: calls that run together must not ask over each other. */
const queues = new WeakMap<object, Promise<unknown>>();

/** Emits the question and waits for the answer, or for `signal`. Undefined means that nobody is there. */
export async function askUser(question: Question, turn: Turn, signal: AbortSignal): Promise<string | undefined> {
  const { ask } = turn;
  if (!ask) return undefined;
  const answered = (queues.get(ask) ?? Promise.resolve()).then(() => {
    signal.throwIfAborted();
    turn.emit({ type: "ask", ...question });
    return new Promise<Answer>((resolve, reject) => {
      signal.addEventListener("abort", () => reject(signal.reason), { once: true });
      Promise.resolve(ask(question, signal)).then(resolve, reject);
    });
  });
  queues.set(
    ask,
    answered.catch(() => {}),
  );
  const answer = await answered;
  if (typeof answer === "boolean") return answer ? "yes" : "no";
  return answer ?? undefined;
}
