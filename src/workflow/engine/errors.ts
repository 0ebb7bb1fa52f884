import { messageOf, PermissionError, ToolError } from "../../core/index.js";

export interface Violation {
  field: string;
  type: string;
  message: string;
  value?: unknown;
}

/** What the HTTP envelope says of a failure. */
export interface Failure {
  status: number;
  code: "PREFLIGHT_FAILED" | "VALIDATION_ERROR" | "FORBIDDEN" | "INTERNAL_ERROR";
  /** Safe to show to any client. */
  message: string;
  details?: { errors: Violation[] };
}

const FORBIDDEN: Failure = {
  status: 403,
  code: "FORBIDDEN",
  message: "The server's permission rules do not allow this.",
};
const INTERNAL: Failure = { status: 500, code: "INTERNAL_ERROR", message: "Internal server error" };

/** A failed run. Its own message tells the model, or the author, everything. */
export class WorkflowError extends ToolError {
  constructor(
    message: string,
    readonly resourceId: string,
    readonly failure: Failure = INTERNAL,
  ) {
    super(message);
  }
}

/** A client learns only what was written for it. The rest of an error may tell of commands, paths and queries. */
export function failureOf(cause: unknown): Failure & { resourceId?: string } {
  if (cause instanceof WorkflowError) return { ...cause.failure, resourceId: cause.resourceId };
  return cause instanceof PermissionError ? FORBIDDEN : INTERNAL;
}

export class TimeoutError extends ToolError {}

/** A person said no to an `approval`. */
export class RejectedError extends ToolError {}

/** An action could not do its work. A workflow that tests the output for one of the `signs` gets that output instead. */
export class ActionError extends ToolError {
  readonly output: Record<string, unknown>;
  readonly signs: string[];
  readonly retryAfterMs?: number;

  constructor(message: string, more: { output?: object; signs?: string[]; retryAfterMs?: number } = {}) {
    super(message);
    this.output = { ...more.output, error: message };
    this.signs = ["error", ...(more.signs ?? [])];
    this.retryAfterMs = more.retryAfterMs;
  }
}

/** The work cannot go on in this process, as when it waits for a person. It is no failure: the run is resumed later. */
export class Parked extends ToolError {}

const places = new WeakMap<object, string>();

/** Notes the item or the pass that an error came from. Of those that lie in each other, the outermost counts. */
export function noteFailedAt(error: unknown, place: string): unknown {
  if (error instanceof Error) places.set(error, place);
  return error;
}

export function describeFailure(id: string, error: unknown): string {
  const place = error instanceof Error && places.get(error);
  return `Resource ${id} failed${place ? ` at ${place}` : ""}: ${messageOf(error)}`;
}
