/** A failure that its reader can act on: one sentence and a next step, shown without a stack trace. */
export class HandloomError extends Error {}

/** Wrong flags or settings. The command exits with 2. */
export class UsageError extends HandloomError {}

/** A failed call. The message becomes the call's result, so it tells the model what to try next. */
export class ToolError extends HandloomError {}

export class PermissionError extends ToolError {
  readonly reason: string;

  constructor(sentence: string) {
    super(`permission denied: ${sentence}`);
    this.reason = sentence.replace(/\.$/, "");
  }
}

/** The model has stopped, and what was to prove its work still fails. */
export class CheckError extends HandloomError {}

/** The shared database is down, or refuses to work. A server answers 503. */
export class StoreError extends HandloomError {}

/**
 * `transient` is worth a retry, `overflow` asks for a shorter history, `refused` for a history with less in it,
 * and `down` for another model. `fatal` ends the turn, and so does `filtered`: the model or its maker declined.
 */
export type ModelFault = "transient" | "overflow" | "refused" | "down" | "filtered" | "fatal";

export class ModelError extends HandloomError {
  constructor(
    message: string,
    readonly fault: ModelFault = "fatal",
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The code of a system error, such as ENOENT. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** Undefined where the work throws. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
