export type Arguments = Record<string, unknown>;

export interface Image {
  mediaType: string;
  /** Base64. */
  data: string;
}

export interface ToolCall {
  /** Unique in its session. */
  id: string;
  name: string;
  arguments: Arguments;
}

/** Data that one backend wants back unchanged, such as reasoning signatures. Other backends ignore it. */
export interface Replay {
  backend: string;
  data: unknown;
  /** The history before its message has been rewritten, so a signature that is bound to that history is void. */
  isDetached?: boolean;
}

export interface UserMessage {
  role: "user";
  text: string;
  /** Written by the runtime, such as a reminder or a summary, and not typed by the user. */
  injected?: boolean;
  /** It holds a lasting result, whose call has been summarised. */
  lasting?: boolean;
  images?: Image[];
}

export interface AssistantMessage {
  role: "assistant";
  text: string;
  reasoning?: string;
  calls: ToolCall[];
  replay?: Replay;
}

export interface ToolMessage {
  role: "tool";
  callId: string;
  name: string;
  ok: boolean;
  /** Compaction keeps its text. */
  lasting?: boolean;
  text: string;
  images?: Image[];
}

/** Sessions store these as they are, so a field may be added, and any other change needs a migration. */
export type Message = UserMessage | AssistantMessage | ToolMessage;

export interface ObjectSchema {
  type: "object";
  properties?: Record<string, object>;
  required?: readonly string[];
}

/** What the model is told about a tool. */
export interface ToolSpec {
  name: string;
  description: string;
  parameters: ObjectSchema;
}

/** A call as its sender wrote it: any spelling of the name, and arguments as an object or as JSON text. */
export interface CallRequest {
  id: string;
  name: string;
  arguments: unknown;
}
