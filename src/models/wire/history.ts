import type { AssistantMessage, Message } from "../../core/message.js";
import type { ModelName, ModelRequest } from "../../core/model.js";

/** Stands in for empty text, which most vendors refuse. */
export const NOTHING = "(empty)";

export function orNothing(text: string): string {
  return text.trim() ? text : NOTHING;
}

/** Anthropic has no JSON mode, and OpenAI refuses its own unless a message asks for JSON too. */
export function systemPrompt({ system, json }: ModelRequest): string {
  return json ? `${system}\n\nReply with one JSON object and nothing else.`.trim() : system;
}

/** Messages never change, so what is made from one is kept for as long as the message is. */
export function oncePerMessage<M extends Message, Made>(make: (message: M) => Made): (message: M) => Made {
  const known = new WeakMap<M, Made>();
  return (message) => {
    const made = known.get(message) ?? make(message);
    known.set(message, made);
    return made;
  };
}

/** Serialises a message as JSON values with commas between them. */
export function serialiseOnce<M extends Message>(encode: (message: M) => object[]): (message: M) => string {
  return oncePerMessage((message) => JSON.stringify(encode(message)).slice(1, -1));
}

/** A JSON object that ends with a list of values that are serialised already. */
export function withList(fields: object, key: string, items: string[]): string {
  return `${JSON.stringify(fields).slice(0, -1)},"${key}":[${items.join(",")}]}`;
}

/** Runs of messages from one side, for vendors that want the two sides to alternate. Results are the user's side. */
export function turnsOf(messages: readonly Message[]): { isModel: boolean; messages: Message[] }[] {
  const turns: ReturnType<typeof turnsOf> = [];
  for (const message of messages) {
    const isModel = message.role === "assistant";
    const last = turns.at(-1);
    if (last?.isModel === isModel) last.messages.push(message);
    else turns.push({ isModel, messages: [message] });
  }
  return turns;
}

/** A reply's replay data, if this very model wrote it: another would reject the signatures. */
export function replayFor<Data>({ backend, name }: ModelName, { replay }: AssistantMessage): Data | undefined {
  const data = replay?.data as (Data & { model?: string }) | undefined;
  return replay?.backend === backend && data?.model === name ? data : undefined;
}
