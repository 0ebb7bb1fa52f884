import type { CallRequest, ToolSpec } from "./message.js";
import type { Tool, ToolOutput, ToolResult, Turn } from "./tool.js";
import type { CallTrace } from "./trace.js";

/** A call that was skipped has no trace. */
export type TracedResult = ToolResult & Pick<ToolOutput, "cause" | "lasting" | "shown"> & { trace?: CallTrace };

export interface PipelineOptions {
  /** The tool to run, for one that is not registered. */
  tool?: Tool;
  /** Stages to leave out. The gate and the hooks never are. */
  skip?: readonly ("repair" | "validate" | "memo" | "checkpoint" | "redact" | "cap")[];
  /** Only the turn's signal stops it. On Node 20 a signal of its own would cost a tenth of a served request. */
  isUnsupervised?: boolean;
}

/** Sends calls through the pipeline. A failed call is a result, never a rejection. */
export interface Dispatcher {
  /** The tools that are of use now. A session freezes the first answer, and tells the model of the rest in messages. */
  advertised(turn: Turn): Promise<ToolSpec[]>;
  has(name: string): boolean;
  call(request: CallRequest, turn: Turn, options?: PipelineOptions): Promise<TracedResult>;
  /** Gives exactly one result for each request, in their order, whatever is cancelled. */
  runRound(requests: CallRequest[], turn: Turn): AsyncIterable<[CallRequest, TracedResult]>;
  /** Cancels the turn's running calls and skips the rest of their round. False if none is running. */
  interrupt(turn: Turn): boolean;
  /** Asks the turn's running calls to go on in the background. */
  detach(turn: Turn): void;
  /** The same pipeline, with its rules, grants and hooks, in front of other tools. */
  withTools(tools: Tool[]): Dispatcher;
}
