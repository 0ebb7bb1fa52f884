import { ToolError } from "../../core/index.js";

export interface Violation {
  field: string;
  type: string;
  message: string;
  value?: unknown;
}

/** What the HTTP envelope says of a failure. */
export interface Failure {
  status: number;
  code: "PREFLIGHT_FAILED" | "VALIDATION_ERROR" | "INTERNAL_ERROR";
  /** Safe to show to any client. */
  message: string;
  details?: { errors: Violation[] };
}

export const INTERNAL: Failure = { status: 500, code: "INTERNAL_ERROR", message: "Internal server error" };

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

export class TimeoutError extends ToolError {}
