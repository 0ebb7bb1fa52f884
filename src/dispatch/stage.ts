// What the pipeline's stages share.

import type { LRUCache } from "lru-cache";
import type {
  Arguments,
  Call,
  CallRequest,
  PipelineOptions,
  Question,
  Ruling,
  Tool,
  ToolOutput,
  TracedResult,
  Turn,
} from "../core/index.js";
import { codeOf, messageOf, ToolError } from "../core/index.js";
import type { Host } from "../host/host.js";
import type { Registry } from "./registry.js";
import type { StallWatch } from "./supervise.js";
import type { TraceNotes } from "./trace.js";

/** What lasts from one call to the next. */
export interface Pipeline {
  host: Host;
  registry: Registry;
  gate: Gate;
  memo: Memo;
  /** The features' notes on a call's output. */
  annotate(output: ToolOutput, call: Call): Promise<string[]>;
  /** Waits for tools that are still on their way. */
  awaitTools(turn: Turn): Promise<void>;
}

/** A call on its way to the gate. Each stage fills in more of it, or throws. */
export interface IncomingCall extends Pipeline, PipelineOptions {
  request: CallRequest;
  turn: Turn;
  reader: Call["reader"];
  /** Runs the calls of a script. */
  runInner(requests: CallRequest[]): AsyncIterable<[CallRequest, TracedResult]>;
  /** The keys of the arguments that the tool does not have. */
  strays?: string[];
  /** The call that a `tool_call` holds. */
  inner?: Omit<CallRequest, "id">;
  /** Gives an alias its own meaning. */
  variant?(args: Arguments): Arguments;
  args: Arguments;
  /** Why it cannot run. It still goes on, to be reported like any other. */
  fault?: { cause: unknown };
}

/** A call from the gate on. */
export interface RunningCall extends IncomingCall {
  tool: Tool;
  /** What the tool is given. */
  call: Call;
  stall: StallWatch;
  ask: GateRequest["ask"];
  /** Set by the gate. */
  permit?: Permit;
  notes: TraceNotes;
}

export function failure(cause: unknown, signal: AbortSignal): ToolOutput {
  return { ok: false, text: signal.aborted ? stopReason(signal) : explain(cause), cause };
}

/** Why a call was stopped, for the model. */
export function stopReason({ reason }: AbortSignal): string {
  return reason instanceof ToolError ? reason.message : "Cancelled by the user.";
}

const NEXT_STEPS: Record<string, string> = {
  E2BIG: "An argument is longer than the system allows, which on Linux is 128 KiB. Shorten it.",
  ENAMETOOLONG: "A file's name may have 255 bytes, and a path 4,096. Shorten it.",
  EACCES: "The system does not allow it: check the file's mode and owner.",
  ENOSPC: "The disk is full.",
  ENOTDIR: "A part of that path is a file, not a folder.",
  EEXIST: "A part of that path is a file, not a folder.",
  EROFS: "That disk is read-only.",
};

function explain(error: unknown): string {
  const nextStep = NEXT_STEPS[codeOf(error) ?? ""];
  return nextStep ? `${messageOf(error)}. ${nextStep}` : messageOf(error);
}

/** Runs the stages after this one. */
export type Next = () => Promise<ToolOutput>;

export interface GateRequest {
  tool: Tool;
  args: Arguments;
  turn: Turn;
  /** Undefined means that nobody is there. */
  ask(question: Omit<Question, "id">): Promise<string | undefined>;
  onRuling?(ruling: Ruling): void;
}

/** What the gate gives a call that may run. */
export interface Permit extends Pick<Call, "grant" | "authorize" | "reach" | "paths"> {
  canWrite: boolean;
  isUnconfined: boolean;
}

export type Gate = (request: GateRequest) => Promise<Permit>;

/** Outputs by call. One that is still on its way is there too, so that calls which run together share it. */
export type Memo = LRUCache<string, { output: Promise<ToolOutput> }>;
