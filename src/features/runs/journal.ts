// The journal of a durable run. Each step is stored as it starts and as it ends, and one that has ended is not done again.

import { createHash } from "node:crypto";
import { type Asker, DAY, HandloomError, messageOf, toJson } from "../../core/index.js";
import type { RunQuestion, StepRecord } from "../../core/run.js";
import type { Secrets } from "../../host/secrets/secrets.js";
import type { Lease, StoredStep } from "../../host/store/runs/lease.js";
import { Parked } from "../../workflow/index.js";
import type { Decision, Journal, StepOutcome } from "../../workflow/journal.js";
import type { RunCodec } from "./codec.js";
import { abridge, abridgeError } from "./record.js";

const FOR_EVER = 100 * 365 * DAY;
const MAX_CRASHES = 5;
const INPUT_CHARACTERS = 500;

/** How a step that did not finish is stored. */
export type StepFailure = Pick<StepRecord, "status" | "error">;

export interface DurableJournal extends Journal {
  /** Parks the run at a question of the gate, and answers it once a person has. */
  ask: Asker;
  /** Withdraws the questions that this try did not come to, and gives the time when the first of the others ends. */
  settleQuestions(): Promise<number>;
}

export interface JournalParts {
  codec: RunCodec;
  secrets: Secrets;
  /** Aborts when the work is cut off. */
  signal: AbortSignal;
  /** Once it has aborted, no step starts. */
  stopping?: AbortSignal;
}

export async function openJournal(
  lease: Lease,
  { codec, secrets, signal, stopping }: JournalParts,
): Promise<DurableJournal> {
  const history = await lease.history();
  const steps = history.filter(({ until }) => until === undefined);
  const begun = new Set(steps.map(({ key }) => key));
  const finished = new Map(
    steps
      .filter(({ state }) => state === "done")
      .map(({ key, output = "" }) => [key, codec.decode<StepOutcome & { rank: number }>(output)]),
  );
  const questions = new Map(
    history.filter(({ until, state }) => until && state !== "failed").map((step) => [step.key, Promise.resolve(step)]),
  );
  const asked = new Set<string>();
  let count = history.length;
  await refuseCrashLoop(steps, lease);

  const step: Journal["step"] = async (key, input, work) => {
    const known = finished.get(key);
    // It stands in once: what `onError` tries again is done again.
    if (known && finished.delete(key)) return known;
    if (stopping?.aborted) throw new Parked("The process is stopping.");
    const { id } = await lease.begin(key, JSON.stringify({ input: abridge(input, secrets, INPUT_CHARACTERS) }));
    let outcome: StepOutcome;
    try {
      outcome = await work();
    } catch (error) {
      const cutOff = stopping?.aborted ? "interrupted" : error instanceof Parked ? "waiting" : "cancelled";
      const failure: StepFailure =
        error instanceof Parked || signal.aborted
          ? { status: cutOff }
          : { status: "failed", error: abridgeError(messageOf(error), secrets) };
      await lease.fail(id, JSON.stringify(failure));
      throw error;
    }
    await lease.finish(id, codec.encode({ ...outcome, rank: count++ }));
    return outcome;
  };

  async function decide(
    name: string,
    question: Omit<RunQuestion, "key">,
    ms = FOR_EVER,
  ): Promise<Decision | undefined> {
    const key = `${name}?`;
    const stored =
      questions.get(key) ?? lease.begin(key, JSON.stringify(secrets.redactDeep(question)), Date.now() + ms);
    questions.set(key, stored);
    asked.add(key);
    const { state, output } = await stored;
    if (state === "open") throw new Parked("The run waits for an answer.");
    return output ? JSON.parse(output) : undefined;
  }

  return {
    id: lease.id,
    step,
    durable: { decide, hasBegun: (key) => begun.has(key), rankOf: (key) => finished.get(key)?.rank },

    // An answer holds for the same question, about the same command or change, throughout the run.
    async ask({ question: text, permission }) {
      if (!permission) return undefined;
      const preview = permission.preview || toJson(permission.arguments);
      const name = `gate:${createHash("sha256").update(`${text}\n${preview}`).digest("hex").slice(0, 12)}`;
      const decision = await decide(name, { text, preview });
      return decision?.isApproved ? "once" : decision?.note ? `no, ${decision.note}` : "no";
    },

    async settleQuestions() {
      const open = (await Promise.all(questions.values())).filter(({ state }) => state === "open");
      for (const { id, key } of open)
        if (!asked.has(key)) await lease.fail(id, JSON.stringify({ status: "cancelled" }));
      return open.reduce(
        (first, { key, until = first }) => (asked.has(key) ? Math.min(first, until) : first),
        Date.now() + FOR_EVER,
      );
    },
  };
}

/** A step that ends its process, as by using up the memory, would otherwise end each worker in turn, for ever. */
async function refuseCrashLoop(steps: StoredStep[], lease: Lease): Promise<void> {
  const progressAt = steps.reduce((latest, { endedAt = 0 }) => Math.max(latest, endedAt), 0);
  const starts = new Map<string, number>();
  for (const { id, key, state, startedAt } of steps.toReversed()) {
    if (state !== "open" || startedAt < progressAt) continue;
    starts.set(key, (starts.get(key) ?? 0) + 1);
    if (starts.get(key) !== MAX_CRASHES) continue;
    const error = `The process ended ${MAX_CRASHES} times in a row during ${key}. Find the cause, and resume the run.`;
    await lease.fail(id, JSON.stringify({ status: "failed", error } satisfies StepFailure));
    throw new HandloomError(error);
  }
}
