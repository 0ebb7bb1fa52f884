// Records of runs that live only in memory. They are written in batches, so that no run waits for its record.

import { createQueue, messageOf } from "../../core/index.js";
import type { RunFacts, RunRecord, RunStatus, RunSummary, StepRecord } from "../../core/run.js";
import type { Host } from "../../host/host.js";
import type { Journal, StepOutcome } from "../../workflow/journal.js";
import { unwritten } from "./feature.js";
import { abridge, abridgeError, abridgeSteps, countHandled, MAX_STEPS, saveRecords, shelfOf } from "./record.js";

const SOON_MS = 50;
/** A busy server gives a fiftieth of its time to records, since most of them would be pruned at the next write. */
const BUSY = { times: 50, maxMs: 5000 };

export interface Recording {
  journal: Journal;
  end(status: RunStatus, result: { output?: unknown; error?: string }): RunSummary;
}

export interface RunRecorder {
  begin(id: string, facts: Omit<RunFacts, "folder" | "started_at">, input: unknown): Recording;
}

const recorders = new WeakMap<Host, RunRecorder>();

/** `warn` hears of records that could not be written. */
export function recorderOf(host: Host, warn: (text: string) => void): RunRecorder {
  const recorder = recorders.get(host) ?? createRecorder(host, warn);
  recorders.set(host, recorder);
  return recorder;
}

function createRecorder(host: Host, warn: (text: string) => void): RunRecorder {
  const { secrets, settings } = host;
  const inTurn = createQueue();
  let shelves = new Map<string, RunRecord[]>();
  let timer: NodeJS.Timeout | undefined;
  let [waitMs, hasWarned] = [SOON_MS, false];

  async function write(): Promise<void> {
    const records = [...shelves.values()].flat();
    shelves = new Map();
    clearTimeout(timer);
    timer = undefined;
    const began = performance.now();
    if (records.length === 0) return;
    try {
      secrets.refresh();
      await saveRecords(host, records.map(abridged), false);
      hasWarned = false;
    } catch (error) {
      if (!hasWarned) warn(`The records of runs are not being kept. ${messageOf(error)}`);
      hasWarned = true;
    }
    waitMs = Math.min(Math.max((performance.now() - began) * BUSY.times, SOON_MS), BUSY.maxMs);
  }
  const flush = (): Promise<void> => inTurn(write);
  unwritten.set(host, flush);

  function abridged(record: RunRecord): RunRecord {
    const { input, output, route, request_id, steps_left_out: uncounted = 0 } = record;
    const { steps, steps_left_out = 0 } = abridgeSteps(record.steps, secrets);
    return {
      ...record,
      route: route && secrets.redact(route),
      request_id: request_id && secrets.redact(request_id),
      input: abridge(input, secrets),
      output: abridge(output, secrets),
      steps,
      steps_left_out: uncounted + steps_left_out || undefined,
    };
  }

  function keep(record: RunRecord): void {
    const name = shelfOf(record, false);
    const shelf = shelves.get(name) ?? [];
    shelves.set(name, shelf);
    if (shelf.push(record) > Math.max(settings.runs.keep, 1)) shelf.shift();
    timer ??= setTimeout(flush, waitMs).unref();
  }

  return {
    begin(id, { workflow, origin, route, request_id }, input) {
      const began = Date.now();
      const record: RunRecord = {
        id,
        workflow,
        origin,
        route,
        request_id,
        status: "running",
        folder: settings.cwd,
        started_at: timeOf(began),
        duration_ms: undefined,
        input,
        output: undefined,
        error: undefined,
        handled: undefined,
        steps: [],
      };
      return {
        journal: { id, step: (key, given, work) => noteStep(record, key, given, work) },
        end(status, { output, error }) {
          record.status = status;
          record.duration_ms = Date.now() - began;
          record.output = output;
          record.error = abridgeError(error, secrets);
          record.handled = countHandled(record.steps);
          keep(record);
          return record;
        },
      };
    },
  };
}

async function noteStep(
  record: RunRecord,
  key: string,
  input: unknown,
  work: () => Promise<StepOutcome>,
): Promise<StepOutcome> {
  const began = Date.now();
  const step: StepRecord = {
    key,
    status: "failed",
    started_at: timeOf(began),
    duration_ms: 0,
    input,
    output: undefined,
    error: undefined,
  };
  // Past the limit, only a resource or a failure is worth its memory.
  const isKept = record.steps.length < MAX_STEPS || !/[[(]/.test(key);
  if (isKept) record.steps.push(step);
  try {
    const outcome = await work();
    step.status = outcome.output === undefined ? "skipped" : "done";
    step.output = outcome.output;
    step.error = outcome.handled;
    return outcome;
  } catch (error) {
    step.error = messageOf(error);
    throw error;
  } finally {
    step.duration_ms = Date.now() - began;
    if (!isKept && step.error) record.steps.push(step);
    else if (!isKept) record.steps_left_out = (record.steps_left_out ?? 0) + 1;
  }
}

let latest = { ms: 0, text: "" };

/** Formatting a time costs more than the rest of a step's record, and many fall in one millisecond. */
export function timeOf(ms: number): string {
  if (latest.ms !== ms) latest = { ms, text: new Date(ms).toISOString() };
  return latest.text;
}
