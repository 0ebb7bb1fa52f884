import type { AgentEvent, Usage } from "./event.js";
import type { CallRequest, Message, Replay, ToolSpec } from "./message.js";

export const THINKING_LEVELS = ["auto", "off", "low", "medium", "high", "xhigh", "max"] as const;
export type Thinking = (typeof THINKING_LEVELS)[number];

export interface ModelRequest {
  system: string;
  messages: readonly Message[];
  tools: readonly ToolSpec[];
  thinking: Thinking;
  /** Whether a name would dispatch, advertised or not. Only such calls are recovered from plain text. */
  isTool?(name: string): boolean;
  /** Ask for a reply that is one JSON object. */
  json?: boolean;
  /** The JSON Schema of the final answer, for a backend that can hold the model to it. */
  schema?: object;
  /** The work is done and only that answer is missing, so a backend may rule out calls to hold the model to it. */
  isAnswerDue?: boolean;
  temperature?: number;
  maxOutputTokens?: number;
  /** Names the requests that extend one another. With it, the backend is asked to cache them. */
  session?: string;
}

export interface ModelReply {
  text: string;
  reasoning?: string;
  /** Ids are unique. Arguments are as the model sent them: dispatch repairs them. */
  calls: CallRequest[];
  /** The reply hit the output limit. */
  truncated: boolean;
  usage: Usage;
  /** The part of the input that was written to the cache, which may cost more. */
  cacheWrites?: number;
  replay?: Replay;
}

export type ModelEvent = Extract<AgentEvent, { type: "text" | "reasoning" | "notice" }>;

export interface ModelListener {
  signal: AbortSignal;
  emit(event: ModelEvent): void;
}

export interface ModelName {
  backend: string;
  name: string;
}

export interface Model extends ModelName {
  readonly contextTokens: number;
  /** Too small to check its own work, so it is not reminded to. */
  readonly isSmall?: boolean;
  /** Streams one reply. Rejects with a ModelError, or with the signal's reason. */
  send(request: ModelRequest, listener: ModelListener): Promise<ModelReply>;
  /** Ends any server or engine that was started for this model. */
  close(): Promise<void>;
}

/** A model that a program brings. What it throws ends the turn. */
export interface OwnModel {
  name?: string;
  /** The conversation is compacted to fit. */
  contextTokens?: number;
  send(request: ModelRequest, listener: ModelListener): OwnReply | Promise<OwnReply>;
}

export interface OwnReply extends Partial<Pick<ModelReply, "text" | "reasoning" | "truncated">> {
  calls?: (Partial<CallRequest> & { name: string })[];
  usage?: Partial<Usage>;
}
