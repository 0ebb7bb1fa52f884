import type { TurnEnd } from "./event.js";
import type { Thinking } from "./model.js";
import type { Turn } from "./turn.js";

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

/** A second checkout of the repository around the working folder. */
export interface Worktree {
  /** The top of the checkout that it was copied from. */
  origin: string;
  top: string;
  /** The commit that holds the files as they were when it was made. */
  base: string;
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
