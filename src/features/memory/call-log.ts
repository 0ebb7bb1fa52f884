import { LRUCache } from "lru-cache";
import { type AgentEvent, summarise, type Turn } from "../../core/index.js";

const MAX_SESSIONS = 32;
export const MAX_CALLS = 200;
const MAX_CHARACTERS = 500;

interface LoggedCall {
  name: string;
  /** JSON, which may be cut. */
  args: string;
  result: string;
  ok: boolean;
  timestamp: number;
}

/** The recent calls of each session in this process. */
export interface CallLog {
  observe(event: AgentEvent, turn: Turn): void;
  /** Finished calls, oldest first. */
  of(session: string): LoggedCall[];
}

export function createCallLog(): CallLog {
  const bySession = new LRUCache<string, LoggedCall[]>({ max: MAX_SESSIONS });
  const runningArgs = new Map<string, string>();
  const of = (session: string): LoggedCall[] => bySession.peek(session) ?? [];

  return {
    of,
    observe(event, { session }) {
      if ((event.type !== "tool_start" && event.type !== "tool_end") || event.task !== undefined) return;
      const id = `${session} ${event.id}`;
      if (event.type === "tool_start") {
        runningArgs.set(id, summarise(JSON.stringify(event.arguments), MAX_CHARACTERS));
        return;
      }
      const { name, ok, text } = event;
      const args = runningArgs.get(id) ?? "";
      runningArgs.delete(id);
      const call = { name, args, result: summarise(text, MAX_CHARACTERS), ok, timestamp: Date.now() };
      bySession.set(session, [...of(session), call].slice(-MAX_CALLS));
    },
  };
}
