import { createHash } from "node:crypto";
import type { CallRequest } from "../core/message.js";
import type { ToolResult } from "../core/tool.js";

/**
 * Counts how often a round has made the same calls and got the same results, since the last round that brought
 * anything new. So a cycle of several rounds counts too, and polling that makes progress does not.
 */
export function repeatCounter(): (round: [CallRequest, ToolResult][]) => number {
  const seen = new Set<string>();
  const counts = new Map<string, number>();
  return (round) => {
    const outcomes = round.map(([call, { text }]) => [call.name, call.arguments, text.replace(/spill:\/\/\w+/, "")]);
    const signature = createHash("sha1").update(JSON.stringify(outcomes)).digest("base64");
    if (!seen.has(signature)) counts.clear();
    seen.add(signature);
    const count = (counts.get(signature) ?? 0) + 1;
    counts.set(signature, count);
    return count;
  };
}
