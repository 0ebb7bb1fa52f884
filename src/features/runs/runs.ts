// Looking at runs, answering them and cancelling them. One that has not ended is read from the queue, others from records.

import { HandloomError, quote, UsageError } from "../../core/index.js";
import type { RunQuestion, RunRecord, RunStatus, RunSummary, StepRecord } from "../../core/run.js";
import type { Host } from "../../host/host.js";
import type { StoredStep } from "../../host/store/runs/lease.js";
import type { QueuedRun } from "../../host/store/runs/queue.js";
import type { Decision, StepOutcome } from "../../workflow/journal.js";
import { createCodec } from "./codec.js";
import { unwritten } from "./feature.js";
import type { RunLabel } from "./job.js";
import type { StepFailure } from "./journal.js";
import { abridgeSteps, countHandled, saveRecords } from "./record.js";

/** There is no such run. */
export class UnknownRun extends UsageError {}

/** The run is not in a state for what was asked. */
export class RunConflict extends HandloomError {}

/** Newest first. Those that have not ended are never left out. */
export async function listRuns(host: Host, limit: number): Promise<RunSummary[]> {
  await unwritten.get(host)?.();
  const { queue, records } = await host.store.runs();
  const open = (await queue.unfinished()).map(summaryOf);
  const ids = new Set(open.map(({ id }) => id));
  const ended = (await records.list(limit))
    .map((text): RunSummary => JSON.parse(text))
    .filter(({ id }) => !ids.has(id));
  return [...open, ...ended].sort((a, b) => b.started_at.localeCompare(a.started_at));
}

function summaryOf({ id, state, label }: QueuedRun): RunSummary {
  const { input, ...facts }: RunLabel = { ...JSON.parse(label), durable: true };
  return state === "queued" ? { id, ...facts, status: "running", queued: true } : { id, ...facts, status: state };
}

/** `idStart` is an id, or enough of its start. */
export async function showRun(host: Host, idStart: string): Promise<RunRecord> {
  const unknown = new UnknownRun(`There is no run ${idStart}. \`handloom runs\` lists them.`);
  if (!/^[\da-f-]+$/.test(idStart)) throw unknown;
  await unwritten.get(host)?.();
  const { queue, records } = await host.store.runs();
  const open = await queue.unfinished({ idStart, limit: 2 });
  const ended = (await records.find(idStart)).map(
    ({ summary, detail }): RunRecord => ({ ...JSON.parse(summary), ...JSON.parse(detail) }),
  );
  if (new Set([...open, ...ended].map(({ id }) => id)).size > 1)
    throw new UnknownRun(`Several runs start with ${idStart}. Give more of the id.`);
  if (!open[0]) return ended[0] ?? Promise.reject(unknown);

  const [summary, steps] = [summaryOf(open[0]), await queue.steps(open[0].id)];
  const questions = steps
    .filter(({ until = 0, state }) => state === "open" && until > Date.now())
    .map(({ key, input }): RunQuestion => ({ key, ...JSON.parse(input) }));
  return { ...describeRun(host, open[0], summary.status, steps), ...summary, duration_ms: undefined, questions };
}

/** A durable run's record, from its stored steps. Of a step that was tried more than once, the last try counts. */
export function describeRun(
  { settings, secrets }: Host,
  { id, label }: Pick<QueuedRun, "id" | "label">,
  status: RunStatus,
  stored: StoredStep[],
): RunRecord {
  const codec = createCodec(settings.env, { isForShow: true });

  function recordOf({ key, state, input, output, until, startedAt, endedAt }: StoredStep): StepRecord {
    const given = JSON.parse(input);
    const times = { started_at: new Date(startedAt).toISOString(), duration_ms: endedAt && endedAt - startedAt };
    const step = { key, ...times, input: until ? given : given.input };
    if (state === "failed") return { ...step, ...(JSON.parse(output ?? "") as StepFailure) };
    if (state === "open") {
      const isAlive = status === "running" || status === "waiting";
      return {
        ...step,
        status: until && isAlive ? "waiting" : status === "running" || status === "cancelled" ? status : "interrupted",
      };
    }
    if (until) return { ...step, status: "done", output: output && JSON.parse(output) };
    const outcome = codec.decode<StepOutcome>(output ?? "");
    return {
      ...step,
      status: outcome.output === undefined ? "skipped" : "done",
      output: outcome.output,
      error: outcome.handled,
    };
  }

  // Times are kept to the millisecond, in which a step and its first item may both start.
  const inOrder = stored.toSorted(
    (a, b) => a.startedAt - b.startedAt || a.key.localeCompare(b.key, "en", { numeric: true }),
  );
  const steps = [...new Map(inOrder.map((step) => [step.key, step])).values()].map(recordOf);
  const facts: RunLabel = JSON.parse(label);
  const duration_ms = Date.now() - Date.parse(facts.started_at);
  return {
    id,
    ...facts,
    durable: true,
    status,
    duration_ms,
    handled: countHandled(steps),
    ...abridgeSteps(steps, secrets),
  };
}

interface GivenAnswer extends Omit<Decision, "at"> {
  /** The key of the one question that is meant. */
  question?: string;
  /** It may arrive twice, as a request that is retried does. */
  mayBeRepeat?: boolean;
}

/** Answers a run's open questions, or the one with that key. Gives the run's id. */
export async function answerRun(
  host: Host,
  idStart: string,
  { question, mayBeRepeat, ...decision }: GivenAnswer,
): Promise<string> {
  const { id, status, questions = [] } = await showRun(host, idStart);
  const { queue } = await host.store.runs();
  const open = questions.length > 0 ? ` Open: ${questions.map(({ key }) => key).join(", ")}` : "";
  // A repeat would answer the next question, which nobody has seen.
  if (mayBeRepeat && open && question === undefined) {
    if ((await queue.steps(id)).some(({ until, state }) => until && state !== "open"))
      throw new RunConflict(`Run ${id} has had an answer, so name the one that you mean as question.${open}`);
  }
  const answer = JSON.stringify({ ...host.secrets.redactDeep(decision), at: Date.now() });
  let isAnswered = false;
  for (const { key } of questions.filter(({ key }) => question === undefined || key === question))
    isAnswered = (await queue.answer(id, key, answer)) || isAnswered;
  if (isAnswered) return id;
  const which = question === undefined ? "no open question" : `no open question ${question}`;
  throw new RunConflict(`Run ${id} has ${which}. Its status is ${status}.${question === undefined ? "" : open}`);
}

/** The process that has the run notices within a second. */
export async function cancelRun(host: Host, idStart: string): Promise<RunRecord> {
  const { id, status, questions } = await showRun(host, idStart);
  const { queue } = await host.store.runs();
  const [open] = questions ? await queue.unfinished({ idStart: id }) : [];
  if (!open) throw new RunConflict(`Run ${id} has ended. Its status is ${status}.`);
  const run = describeRun(host, open, "cancelled", await queue.steps(id));
  if (!(await queue.cancel(id))) throw new RunConflict(`Run ${id} has just ended.`);
  await saveRecords(host, [run], true);
  return run;
}

/** What a person needs to know of a run that waits. */
export function describeWait({ id, questions = [] }: RunRecord): string {
  const asked = questions.map(({ key, text, preview }) =>
    [questions.length > 1 ? `${key} ${text}` : text, preview].filter(Boolean).join("\n"),
  );
  // With the key, a second person who pastes the command cannot answer the next question by mistake.
  const [only] = questions.length === 1 ? questions : [];
  const command = `handloom runs approve ${id}${only ? ` --question ${quote(only.key)}` : ""}`;
  const one = questions.length > 1 ? " --question KEY answers only one." : "";
  return [`Run ${id} waits for approval.`, ...asked, `To answer: ${command}, or reject.${one}`].join("\n");
}
