// A run as `handloom runs --json`, the dashboard and the library show it. Records are stored in this shape, so a field
// may be added, and never changed.

export type RunStatus = "running" | "waiting" | "done" | "failed" | "cancelled" | "interrupted";

/** What is known of a run when it starts. */
export interface RunFacts {
  workflow: string;
  origin: "command" | "request" | "schedule" | "tool" | "library";
  folder: string;
  started_at: string;
  /** A request's method and path. */
  route?: string;
  request_id?: string;
  /** Of a request with an `Idempotency-Key`, to tell a repeat from another request. */
  request_digest?: string;
  schedule?: string;
}

export interface RunSummary extends RunFacts {
  id: string;
  status: RunStatus;
  /** It outlives its process, and can be resumed. */
  durable?: boolean;
  /** No process has taken it yet. */
  queued?: boolean;
  duration_ms?: number;
  error?: string;
  /** How many failures the workflow dealt with itself. */
  handled?: number;
}

export interface RunRecord extends RunSummary {
  input?: unknown;
  output?: unknown;
  steps: StepRecord[];
  steps_left_out?: number;
  /** Those that are open. */
  questions?: RunQuestion[];
}

export interface StepRecord {
  /** Such as `send`, `send[3]` for an item, or `send(3)` for a pass of a loop. */
  key: string;
  status: RunStatus | "skipped";
  started_at: string;
  duration_ms?: number;
  input?: unknown;
  output?: unknown;
  /** A step that is done has one if the workflow dealt with it. */
  error?: string;
}

export interface RunQuestion {
  key: string;
  text: string;
  /** The command or the change that the gate asks about. */
  preview?: string;
}
