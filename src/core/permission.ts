export const PERMISSION_MODES = ["read-only", "ask", "workspace-write", "danger-full-access"] as const;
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
