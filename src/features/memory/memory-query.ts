import { defineTool, lines, objectOf, type Tool } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { firstThatFit } from "../../host/store/limits.js";
import { planOf } from "../basics/index.js";
import { type CallLog, MAX_CALLS } from "./call-log.js";
import { memoryOf } from "./tools.js";

const MAX_FACTS = 500;

export function memoryQuery(host: Host, calls: CallLog): Tool {
  let kept = { revision: 0, count: 0, rows: [] as object[] };

  /** Reading the facts takes longer than a query, so they are kept until someone writes. */
  async function readFacts(): Promise<{ count: number; rows: object[] }> {
    const memory = memoryOf(host);
    const { revision, count } = await memory.tally();
    if (revision === kept.revision) return kept;
    const facts = await memory.list(MAX_FACTS);
    const rows = facts.map(({ key, value, createdAt, updatedAt }) => ({ key, value, createdAt, updatedAt }));
    kept = { revision, count, rows };
    return kept;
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
      const facts = await readFacts();
      const logged = calls.of(turn.session);
      const result = runQuery(query, {
        memory: facts.rows,
        tool_calls: logged,
        tasks: plan.map(({ text, state }, index) => ({ id: index + 1, desc: text, status: state })),
      });
      const note =
        lines(
          /\bmemory\b/.test(query) &&
            facts.count > MAX_FACTS &&
            `The query saw only the newest ${MAX_FACTS} of ${facts.count} facts. memory_search looks through all.`,
          /\btool_calls\b/.test(query) &&
            logged.length === MAX_CALLS &&
            `The query saw only the last ${MAX_CALLS} calls.`,
        ) || undefined;
      if (!Array.isArray(result)) return JSON.stringify(note ? { result, note } : result);
      const rows = firstThatFit(result.slice(0, limit), pageBytes, JSON.stringify);
      return {
        text: JSON.stringify({ rows, count: result.length, truncated: rows.length < result.length, note }),
        paged: true,
      };
    },
  });
}
