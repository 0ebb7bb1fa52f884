import { summarise } from "../../core/index.js";
import type { RunSummary } from "../../core/run.js";
import type { Secrets } from "../../host/secrets/secrets.js";

const BATCH_MS = 20;

/** One line of `key=value` pairs. It is not yet redacted. */
export function logLine(run: RunSummary): string {
  const { started_at, id, workflow, status, duration_ms, route, request_id, schedule, handled, error } = run;
  // A durable run may go on days after its start.
  let line = `${run.durable ? new Date().toISOString() : started_at} run=${id} workflow=${quoted(workflow)} status=${status}`;
  if (duration_ms !== undefined) line += ` ms=${duration_ms}`;
  if (route) line += ` route=${JSON.stringify(route)} request_id=${quoted(request_id ?? "")}`;
  if (schedule) line += ` schedule=${schedule}`;
  if (handled) line += ` handled=${handled}`;
  return error ? `${line} error=${quoted(summarise(error, 300))}` : line;
}

function quoted(text: string): string {
  return /^[\w.:/-]+$/.test(text) ? text : JSON.stringify(text);
}

/** Writes lines some at a time, since a write for each would cost a busy server more than its runs do. */
export function createRunLog(
  { redact }: Secrets,
  write: (lines: string) => void,
): { add(run: RunSummary): void; flush(): void } {
  let lines = "";
  let last = { route: "", isClean: true };
  function flush(): void {
    if (lines) write(lines);
    lines = "";
  }
  return {
    flush,
    add(run) {
      if (!lines) setTimeout(flush, BATCH_MS);
      const { route = "", request_id, error } = run;
      if (route !== last.route) last = { route, isClean: redact(route) === route };
      // Most lines hold nothing new that a client or a failure wrote.
      const isClean = last.isClean && !error && request_id === run.id;
      lines += `${isClean ? logLine(run) : redact(logLine(run))}\n`;
    },
  };
}
