import type { AssistantMessage, Message, ModelName, ModelRequest } from "../../core/index.js";

/** Stands in for empty text, which most backends refuse. */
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
    let made = known.get(message);
    if (made === undefined) {
      made = make(message);
      known.set(message, made);
    }
    return made;
  };
}

/** Serialises a message as JSON values with commas between them. */
export function serialiseOnce<M extends Message>(encode: (message: M) => object[]): (message: M) => string {
  return oncePerMessage((message) => JSON.stringify(encode(message)).slice(1, -1));
}

/**
 * For backends that want the two sides to alternate: each run of messages from one side becomes `{role, [key]: […]}`.
 * Results are the user's side.
 */
export function turnEncoder(
  modelRole: string,
  key: string,
  encode: (message: Message) => object[],
): (messages: readonly Message[]) => string[] {
  const byLast = new WeakMap<Message, { first?: Message; json: string }>();
  return (messages) => {
    const turns: string[] = [];
    let start = 0;
    for (const [index, last] of messages.entries()) {
      const [isModel, next] = [last.role === "assistant", messages[index + 1]];
      if (next && (next.role === "assistant") === isModel) continue;
      let turn = byLast.get(last);
      if (!turn || turn.first !== messages[start]) {
        const parts = messages.slice(start, index + 1).flatMap(encode);
        turn = { first: messages[start], json: JSON.stringify({ role: isModel ? modelRole : "user", [key]: parts }) };
        byLast.set(last, turn);
      }
      turns.push(turn.json);
      start = index + 1;
    }
    return turns;
  };
}

/** A reply's replay data, if this very model wrote it: another would reject the signatures. */
export function replayFor<Data>({ backend, name }: ModelName, { replay }: AssistantMessage): Data | undefined {
  const data = replay?.data as (Data & { model?: string }) | undefined;
  return replay?.backend === backend && data?.model === name ? data : undefined;
}

/**
 * Writes a JSON object that ends with a list of values that are serialised already. The pieces are sent in order.
 * The values of `tail` follow the items in this request alone.
 */
export type BodyWriter = (fields: object, items: string[], tail?: string[]) => Buffer[];

/** Each request extends the one before, so only its new items are turned into bytes. */
export function bodyWriter(key: string): BodyWriter {
  let written: string[] = [];
  /** The items, each after a comma. It is only ever added to, since an earlier request may still be on its way. */
  let bytes = Buffer.alloc(0);
  let size = 0;

  return (fields, items, tail = []) => {
    if (!written.every((item, index) => item === items[index])) [written, bytes, size] = [[], Buffer.alloc(0), 0];
    const added = toBytes(["", ...items.slice(written.length)].join(","));
    if (size + added.length > bytes.length) bytes = Buffer.concat([bytes], (size + added.length) * 2);
    size += added.copy(bytes, size);
    written = items;
    const rest = (size > 0 ? ["", ...tail] : tail).join(",");
    return [
      toBytes(`${JSON.stringify(fields).slice(0, -1)},"${key}":[`),
      bytes.subarray(1, size),
      toBytes(`${rest}]}`),
    ];
  };
}

/** `JSON.stringify` writes half a surrogate pair, and nothing else, as such an escape. Backends refuse it. */
function toBytes(json: string): Buffer {
  if (!json.includes("\\ud")) return Buffer.from(json);
  return Buffer.from(json.replace(/\\(?:\\|(ud[89a-f][\da-f]{2}))/g, (found, half) => (half ? "\uFFFD" : found)));
}

export const CACHED = { type: "ephemeral" };

/**
 * Splits messages into the items and the tail of a request that Claude caches. It looks for what it has cached only 20
 * blocks back from a mark, which a round of many calls exceeds, so the end of the request before is marked too.
 */
export function withCacheMarks(messages: string[]): [items: string[], tail: string[]] {
  const before = messages.findLastIndex((json) => json.startsWith('{"role":"assistant"')) - 1;
  const start = before >= 0 ? before : Math.max(messages.length - 1, 0);
  const tail = messages.slice(start);
  return [
    messages.slice(0, start),
    tail.map((json, at) => (at === 0 || at === tail.length - 1 ? markCached(json) : json)),
  ];
}

/** Has Claude cache all up to the end of this message. Every gateway takes the mark on a block; not all take it on the request. */
export function markCached(json: string): string {
  const message = JSON.parse(json);
  const blocks = typeof message.content === "string" ? [{ type: "text", text: message.content }] : message.content;
  if (!blocks?.length) return json;
  return JSON.stringify({ ...message, content: blocks.with(-1, { ...blocks.at(-1), cache_control: CACHED }) });
}
