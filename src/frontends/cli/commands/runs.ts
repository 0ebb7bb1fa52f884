import { formatDuration, lines, plural, summarise } from "../../../core/index.js";
import { textOf } from "../../../expr/values.js";
import {
  answerRun,
  cancelRun,
  describeWait,
  listRuns,
  type RunRecord,
  type RunSummary,
  type StepRecord,
  showRun,
} from "../../../features/runs/index.js";
import { followRun, resumeRun } from "../../../runtime/jobs.js";
import { type Flags, parseCount, toOptions } from "../flags.js";
import { stopSignal, withRuntime } from "../lifetime.js";
import { print, showNotice } from "../output.js";
import { showOutcome } from "../workflow-output.js";

type AnswerFlags = Flags & { note?: string; question?: string };

/** With --status, how many are looked through. */
const MANY = 100_000;

export function list(flags: Flags & { json?: boolean; status?: string; limit?: string }): Promise<number> {
  const { status } = flags;
  const limit = parseCount("--limit", flags.limit ?? "50");
  return withRuntime(toOptions(flags), async ({ host }) => {
    const all = await listRuns(host, status ? MANY : limit);
    const runs = status ? all.filter((run) => run.status === status).slice(0, limit) : all;
    print(flags.json ? JSON.stringify(runs) : runs.map(rowOf).join("\n") || "There are no runs.");
    return 0;
  });
}

const timeOf = (ms?: number): string => (ms === undefined ? "" : formatDuration(ms));

function rowOf({ id, status, queued, started_at, duration_ms, workflow, route, handled, error }: RunSummary): string {
  const notes = [
    workflow,
    route,
    handled && `(${plural(handled, "failure")} handled)`,
    error && ` ${summarise(error, 80)}`,
  ];
  const began = new Date(started_at).toLocaleString("sv-SE");
  return `${id.slice(0, 8)}  ${(queued ? "queued" : status).padEnd(11)}  ${began}  ${timeOf(duration_ms).padStart(8)}  ${notes.filter(Boolean).join(" ")}`;
}

export function show(id: string, flags: Flags & { json?: boolean }): Promise<number> {
  return withRuntime(toOptions(flags), async ({ host }) => {
    const run = await showRun(host, id);
    print(flags.json ? JSON.stringify(run) : describe(run));
    return 0;
  });
}

function describe(run: RunRecord): string {
  const { steps, steps_left_out, questions, duration_ms, ...facts } = run;
  const width = Math.min(Math.max(0, ...steps.map(({ key }) => key.length)), 40);
  const value = (label: string, given: unknown): string | false =>
    given !== undefined && `    ${label} ${summarise(textOf(given), 200)}`;
  const stepOf = ({ key, status, duration_ms: ms, input, output, error }: StepRecord): string =>
    lines(
      `${key.padEnd(width)}  ${status}  ${timeOf(ms)}`.trimEnd(),
      value("in ", input),
      value("out", output),
      value("err", error),
    );
  const head = Object.entries({ ...facts, took: timeOf(duration_ms) || undefined }).filter(
    ([, given]) => given !== undefined,
  );
  return [
    lines(...head.map(([name, given]) => `${name.padEnd(10)}  ${textOf(given)}`)),
    lines(...steps.map(stepOf), !!steps_left_out && `… and ${plural(steps_left_out, "more step")}`),
    questions?.length && describeWait(run),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function resume(id: string, flags: Flags): Promise<number> {
  return withRuntime(toOptions(flags), async (runtime) =>
    showOutcome(runtime, await resumeRun(runtime, id, { signal: stopSignal(), emit: showNotice })),
  );
}

export function cancel(id: string, flags: Flags): Promise<number> {
  return withRuntime(toOptions(flags), async ({ host }) => {
    print(`Run ${(await cancelRun(host, id)).id} is cancelled.`);
    return 0;
  });
}

export const approve = (id: string, flags: AnswerFlags): Promise<number> => answer(id, true, flags);
export const reject = (id: string, flags: AnswerFlags): Promise<number> => answer(id, false, flags);

function answer(idStart: string, isApproved: boolean, flags: AnswerFlags): Promise<number> {
  return withRuntime(toOptions(flags), async (runtime) => {
    const id = await answerRun(runtime.host, idStart, { isApproved, note: flags.note, question: flags.question });
    return showOutcome(runtime, await followRun(runtime, id, { signal: stopSignal(), emit: showNotice }));
  });
}
