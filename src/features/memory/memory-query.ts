import { type AgentEvent, defineTool, objectOf, summarise, type Tool, type Turn } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { firstThatFit } from "../../host/store/limits.js";
import { planOf } from "../basics/index.js";
import { memoryOf } from "./tools.js";

const MAX_FACTS = 500;

export function memoryQuery(host: Host, calls: CallLog): Tool {
  let kept = { revision: 0, rows: [] as object[] };

  /** Reading the facts takes longer than a query, so they are kept until someone writes. */
  async function factRows(): Promise<object[]> {
    const memory = memoryOf(host);
    const { revision } = await memory.tally();
    if (revision === kept.revision) return kept.rows;
    const facts = await memory.list(MAX_FACTS);
    kept = {
      revision,
      rows: facts.map(({ key, value, createdAt, updatedAt }) => ({ key, value, createdAt, updatedAt })),
    };
    return kept.rows;
  }

  return defineTool({
    name: "memory_query",
    description: `Query your state with an expr-lang expression, such as map(filter(memory, .value contains "db"), .key).
Relations: memory (key, value, createdAt, updatedAt; the newest ${MAX_FACTS}), tool_calls (name, args, result, ok, timestamp), tasks (id, desc, status).
join(a, b, "fieldOfA", "fieldOfB") gives columns left_* and right_*; union(a, b) drops duplicates.`,
    parameters: objectOf(["query"], {
      query: { type: "string" },
      limit: { type: "integer", minimum: 1, maximum: 500 },
    }),
    synonyms: { query: ["expression", "expr", "q"] },
    clearance: "read",

    async run({ query, limit = 50 }, { turn, pageBytes }) {
      const { runQuery } = await import("./relational.js");
      const plan = await planOf(host.store, turn.session);
      const result = runQuery(query, {
        memory: await factRows(),
        tool_calls: calls.of(turn.session),
        tasks: plan.map(({ text, state }, index) => ({ id: index + 1, desc: text, status: state })),
      });
      if (!Array.isArray(result)) return JSON.stringify(result);
      const rows = firstThatFit(result.slice(0, limit), pageBytes, JSON.stringify);
      return {
        text: JSON.stringify({ rows, count: result.length, truncated: rows.length < result.length }),
        paged: true,
      };
    },
  });
}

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
