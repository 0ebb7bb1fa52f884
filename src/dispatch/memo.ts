import { LRUCache } from "lru-cache";
import { isRecord, type ToolOutput } from "../core/index.js";
import type { Memo, Next, RunningCall } from "./stage.js";

const MAX_CHARACTERS = 4_000_000;

export function createMemo(): Memo {
  return new LRUCache({ maxSize: MAX_CHARACTERS });
}

/** The stage: runs identical calls once. Failures and empty results are never reused. */
export async function memo({ memo: entries, tool, args, turn }: RunningCall, next: Next): Promise<ToolOutput> {
  if (!tool.memo) return next();
  const owner = tool.memo === "turn" ? `${turn.id} ${turn.session}` : "";
  const key = `${owner} ${tool.name} ${JSON.stringify(args, withSortedKeys)}`;

  const earlier = entries.get(key);
  const output = earlier && (await earlier.output.catch(() => undefined));
  if (output && isReusable(output) && (await (output.isFresh?.() ?? true))) {
    return { ...output, details: { ...output.details, memoized: true } };
  }

  const running = next();
  entries.set(key, { output: running }, { size: key.length });
  const fresh = await running;
  entries.set(key, { output: running }, { size: key.length + JSON.stringify(fresh).length });
  return fresh;
}

function isReusable({ ok = true, empty, text, logs }: ToolOutput): boolean {
  return ok && !empty && !logs && text.trim() !== "";
}

function withSortedKeys(_key: string, value: unknown): unknown {
  return isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}
