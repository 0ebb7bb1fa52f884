import type { CallRequest, ToolResult } from "../core/tool.js";

/** Counts how many rounds in a row made the same calls and got the same results. Polling that makes progress is no repeat. */
export function repeatCounter(): (round: [CallRequest, ToolResult][]) => number {
  let last: string | undefined;
  let count = 0;
  return (round) => {
    const outcomes = round.map(([call, { text }]) => [call.name, call.arguments, text.replace(/spill:\/\/\w+/, "")]);
    const signature = JSON.stringify(outcomes);
    count = signature === last ? count + 1 : 1;
    last = signature;
    return count;
  };
}
