import type { AgentEvent } from "../../core/event.js";
import { summarise } from "../../core/text.js";
import type { Turn } from "../../core/tool.js";

const MAX_SESSIONS = 32;
const MAX_CALLS = 200;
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
  const bySession = new Map<string, LoggedCall[]>();
  const runningArgs = new Map<string, string>();
  const of = (session: string): LoggedCall[] => bySession.get(session) ?? [];

  function add(session: string, call: LoggedCall): void {
    const calls = [...of(session), call].slice(-MAX_CALLS);
    // A map keeps the order of insertion, so this leaves the idlest session first.
    bySession.delete(session);
    bySession.set(session, calls);
    const [idlest = ""] = bySession.keys();
    if (bySession.size > MAX_SESSIONS) bySession.delete(idlest);
  }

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
      add(session, { name, args, result: summarise(text, MAX_CHARACTERS), ok, timestamp: Date.now() });
    },
  };
}
