import type { Arguments } from "./message.js";

export const PERMISSION_MODES = ["read-only", "plan", "ask", "workspace-write", "danger-full-access"] as const;
/** In order, from the strictest. */
export type PermissionMode = (typeof PERMISSION_MODES)[number];

export const TOOL_SETS = ["auto", "full", "lean"] as const;
export type ToolSet = (typeof TOOL_SETS)[number];

export interface Rule {
  /** A name, an alias or a glob. */
  tool: string;
  /** A glob on each part of a command, on a resolved path, or on a domain. */
  pattern?: string;
  verdict: "allow" | "ask" | "deny";
}

/** What a rule's pattern can be about. */
export type SubjectKind = "read" | "write" | "command" | "domain";

export interface Question {
  /** The id of the call that asks. */
  id: string;
  question: string;
  options: string[];
  /** Present when the gate asks for approval; absent when the model asks. */
  permission?: PermissionRequest;
  /** The Markdown of the plan that the question is about. "approve", a line break and a text approves that text instead. */
  plan?: string;
}

export interface PermissionRequest {
  tool: string;
  arguments: Arguments;
  /** The command, or a diff of the change. */
  preview?: string;
  /** Exactly what "session" and "always" would grant. Absent when only "once" is on offer. */
  scope?: string;
  /** What "session-similar" and "always-similar" would grant: every edit in the workspace, or a command's prefix. */
  similar?: string;
}

/**
 * To a permission request: true or "once", "session", "always", and for a host "everywhere"; false or "no"; any other text is a refusal with
 * that reason. Undefined means that nobody is there.
 */
export type Answer = string | boolean | undefined;

export type Asker = (question: Question, signal: AbortSignal) => Answer | Promise<Answer>;

export function changesNothing(mode: PermissionMode): boolean {
  return mode === "read-only" || mode === "plan";
}

export function stricter(one: PermissionMode, other: PermissionMode): PermissionMode {
  return PERMISSION_MODES.indexOf(one) <= PERMISSION_MODES.indexOf(other) ? one : other;
}
