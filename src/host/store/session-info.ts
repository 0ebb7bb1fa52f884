export interface SessionInfo {
  id: string;
  workspace: string;
  /** Its name, or else the start of its first prompt. */
  title: string;
  updatedAt: number;
  /** What the user has called it. */
  name?: string;
  /** The session that it began as a copy of. */
  forkedFrom?: string;
}

export interface SessionSearch {
  /** A folder. The sessions of those below it count too. Without it, all do. */
  within?: string;
  /** Words or "quoted phrases", each of which must be in a session's title, prompts, answers or changed paths. */
  query?: string;
  limit?: number;
}

export interface FoundSession extends SessionInfo {
  /** The passage or path that fits the query best. Absent if only the title or the id does. */
  match?: { kind: "prompt" | "answer" | "file"; text: string };
}
