import type { TurnEnd } from "../../core/event.js";
import type { Thinking } from "../../core/model.js";
import type { Turn } from "../../core/tool.js";
import type { Worktree } from "../../host/git/worktree-git.js";

/** A kind of subagent: one that is built in, or what an agent file says. */
export interface AgentDefinition {
  name: string;
  description: string;
  /** Added to the system prompt. */
  prompt: string;
  /** Rounds before it must answer. */
  steps: number;
  model?: string;
  thinking?: Thinking;
  /** Names, aliases or globs. Absent means all that its parent has. */
  tools?: string[];
  disallowedTools?: string[];
  /** It has no tool that can write or run anything. */
  onlyReads?: boolean;
  isolate?: boolean;
  /** It comes from the user's home folder and not from a project, so it may choose any backend. */
  isUsers?: boolean;
}

export interface Assignment {
  agent: AgentDefinition;
  prompt: string;
  /** The turn that delegates. */
  parent: Turn;
  /** The call that delegated. */
  callId: string;
  /** The subagent's own. */
  turn: Turn;
  worktree?: Worktree;
}

export interface Subagent {
  steer(text: string): void;
  /** Never rejects. By then everything that was opened for the subagent is closed. */
  ended: Promise<TurnEnd>;
}

/** The way by which a tool starts a loop. */
export type StartSubagent = (assignment: Assignment) => Promise<Subagent>;
