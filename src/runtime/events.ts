import { EventEmitter, on } from "node:events";
import type { AgentEvent, Emit } from "../core/index.js";
import type { Secrets } from "../host/secrets/secrets.js";

type Chunk = Extract<AgentEvent, { type: "text" | "reasoning" | "tool_progress" }>;

/** Redacts every event. Streamed text is held back where a secret could straddle two chunks. */
export function redacting(secrets: Secrets, emit: Emit): Emit {
  const open = new Map<string, { last: Chunk; stream: ReturnType<Secrets["stream"]> }>();

  function flush(key: string): void {
    const entry = open.get(key);
    const text = entry?.stream.flush();
    open.delete(key);
    if (entry && text) emit({ ...entry.last, text });
  }

  return (event) => {
    const speech = (type: string): string => `${event.task} ${type}`;
    if (event.type === "tool_progress" || event.type === "text" || event.type === "reasoning") {
      if (event.type !== "tool_progress") flush(speech(event.type === "text" ? "reasoning" : "text"));
      const key = speech(event.type === "tool_progress" ? event.id : event.type);
      const { details, ...last } = event as Chunk & { details?: object };
      const stream = open.get(key)?.stream ?? secrets.stream();
      open.set(key, { last, stream });
      const text = stream.push(event.text ?? "");
      if (details) emit({ ...last, text: text || undefined, details: secrets.redactDeep(details) } as Chunk);
      else if (text) emit({ ...last, text });
      return;
    }
    if (event.type !== "notice") for (const type of ["reasoning", "text"]) flush(speech(type));
    if (event.type === "tool_end") flush(speech(event.id));
    // A result was redacted before it was capped.
    emit(event.type === "tool_end" ? event : secrets.redactDeep(event));
  };
}

/** Turns work that emits into something to iterate. A reader that leaves early cancels the work and waits for its end. */
export async function* streamEvents(
  work: (emit: Emit, left: AbortSignal) => Promise<unknown>,
): AsyncGenerator<AgentEvent> {
  const channel = new EventEmitter();
  const reader = new AbortController();
  const events = on(channel, "event");
  const done = work((event) => channel.emit("event", event), reader.signal);
  const ended = done.catch(() => {}).then(() => channel.emit("event", undefined));
  let isDrained = false;
  try {
    for await (const [event] of events) {
      isDrained = !event;
      if (isDrained) break;
      yield event;
    }
    await done;
  } finally {
    if (!isDrained) reader.abort();
    await ended;
  }
}
