import type { CallRequest, Tool, ToolResult, ToolSpec } from "./tool.js";
import type { CallTrace } from "./trace.js";
import type { Turn } from "./turn.js";

/** A call that was skipped has no trace. */
export type TracedResult = ToolResult & { trace?: CallTrace };

/** The road of a call, as the loop and the workflows see it. A failed call is a result, never a rejection. */
export interface Dispatcher {
  /** The tools that the next request shows. The list only grows at its end, which keeps prompt caches. */
  advertised(turn: Turn): Promise<ToolSpec[]>;
  has(name: string): boolean;
  call(request: CallRequest, turn: Turn): Promise<ToolResult>;
  /** Gives exactly one result for each request, in their order, whatever is cancelled. */
  runRound(requests: CallRequest[], turn: Turn): AsyncIterable<[CallRequest, TracedResult]>;
  /** Cancels the turn's running calls and skips the rest of their round. False if none is running. */
  interrupt(turn: Turn): boolean;
  /** Asks the turn's running calls to go on in the background. */
  detach(turn: Turn): void;
}

/** The registered tools, as `tool_search` sees them. */
export interface Catalog {
  list(): Tool[];
  /** Advertises these tools for the rest of the session. */
  reveal(turn: Turn, tools: Tool[]): void;
}
