import type { Arguments } from "../core/message.js";
import { isRecord } from "../core/schema.js";
import type { Tool, ToolOutput } from "../core/tool.js";
import type { Turn } from "../core/turn.js";

const MAX_CHARACTERS = 4_000_000;

type Entries = Map<string, { output: Promise<ToolOutput>; size: number }>;
export type Memo = (tool: Tool, args: Arguments, turn: Turn, run: () => Promise<ToolOutput>) => Promise<ToolOutput>;

/** Runs identical calls once, also when they run together. Failures and empty results are never reused. */
export function createMemo(): Memo {
  const forProcess: Entries = new Map();
  const byTurn = new WeakMap<Turn, Entries>();

  return async (tool, args, turn, run) => {
    if (!tool.memo) return run();
    if (!byTurn.has(turn)) byTurn.set(turn, new Map());
    const entries = (tool.memo === "turn" && byTurn.get(turn)) || forProcess;
    const key = `${tool.name} ${JSON.stringify(args, withSortedKeys)}`;

    const earlier = entries.get(key);
    const output = earlier && (await earlier.output.catch(() => undefined));
    if (output && isReusable(output) && (await (output.isFresh?.() ?? true))) {
      return { ...output, details: { ...output.details, memoized: true } };
    }

    const entry = { output: run(), size: key.length };
    entries.delete(key);
    entries.set(key, entry);
    try {
      const fresh = await entry.output;
      entry.size += JSON.stringify(fresh).length;
      return fresh;
    } finally {
      dropOldest(entries);
    }
  };
}

function isReusable({ ok = true, empty, text, logs }: ToolOutput): boolean {
  return ok && !empty && !logs && text.trim() !== "";
}

function withSortedKeys(_key: string, value: unknown): unknown {
  return isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}

function dropOldest(entries: Entries): void {
  let total = [...entries.values()].reduce((sum, { size }) => sum + size, 0);
  for (const [key, { size }] of entries) {
    if (total <= MAX_CHARACTERS) return;
    entries.delete(key);
    total -= size;
  }
}
