// What one run of the loop works with, and the ways in which it adds to the history.

import type {
  Dispatcher,
  Image,
  Message,
  Model,
  ModelReply,
  ModelRequest,
  Moment,
  Trace,
  Turn,
} from "../core/index.js";
import type { Log } from "../host/log.js";
import type { Spill } from "./compaction/rewrite.js";
import type { Conversation } from "./conversation.js";
import type { Preamble } from "./preamble.js";

export interface Prompt {
  text: string;
  images?: Image[];
}

export interface Loop {
  turn: Turn;
  model: Pick<Model, "name" | "contextTokens" | "send">;
  conversation: Conversation;
  dispatcher: Dispatcher;
  log: Log;
  preamble(turn: Turn): Promise<Preamble>;
  /** What every request has besides the preamble and the history. */
  options: Omit<ModelRequest, keyof Preamble | "messages" | "isTool" | "session">;
  /** 0 is no limit. */
  maxRounds: number;
  /** Where compaction keeps what it takes out. */
  spill?: Spill;
  /** The messages are the caller's own, so they are never compacted or healed. */
  keepsHistory?: boolean;
  /** What the user has typed and the model has not seen. */
  steering?: Set<Prompt>;
  /** Texts to add before a request. */
  reminders?(moment: Moment): Promise<string[]>;
  /** Sees a reply that would end the turn. A text goes back to the model, and the turn goes on. */
  objectTo?(answer: string): Promise<string | undefined>;
  onReply?(reply: ModelReply): Promise<void> | void;
}

export async function append({ conversation, turn }: Loop, message: Message, trace?: Trace): Promise<void> {
  if (message.role === "assistant" || !message.images?.length) return conversation.add(message, trace);
  return conversation.add(await (await import("./images.js")).fitImages(message, turn.signal), trace);
}

export function inject({ conversation }: Loop, text: string): Promise<void> {
  return conversation.add({ role: "user", injected: true, text });
}

export async function remind(loop: Loop, moment: Moment): Promise<void> {
  for (const text of (await loop.reminders?.(moment)) ?? []) await inject(loop, text);
}
