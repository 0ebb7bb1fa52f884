import type { Arguments } from "./message.js";

export interface Question {
  /** The id of the call that asks. */
  id: string;
  question: string;
  options: string[];
  /** Present when the gate asks for approval; absent when the model asks. */
  permission?: PermissionRequest;
}

export interface PermissionRequest {
  tool: string;
  arguments: Arguments;
  /** The command, or a diff of the change. */
  preview?: string;
  /** Exactly what "session" and "always" would grant. Absent when only "once" is on offer. */
  scope?: string;
}

/**
 * To a permission request: true or "once", "session", "always"; false or "no"; any other text is a refusal with
 * that reason. Undefined means that nobody is there.
 */
export type Answer = string | boolean | undefined;

export type Asker = (question: Question, signal: AbortSignal) => Answer | Promise<Answer>;
