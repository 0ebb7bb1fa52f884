import type { Message, ToolCall, ToolMessage } from "../core/message.js";

function failedResult({ id, name }: Pick<ToolCall, "id" | "name">, text: string): ToolMessage {
  return { role: "tool", callId: id, name, ok: false, text };
}

const INTERRUPTED = "Interrupted: Handloom stopped during this call, which may or may not have taken effect.";

/** Gives every call exactly one result, right after it, and drops results that have no call. Providers refuse anything else. */
export function repairHistory(messages: readonly Message[]): Message[] {
  const repaired: Message[] = [];
  let unanswered: ToolCall[] = [];
  for (const message of messages) {
    if (message.role === "tool") {
      if (unanswered.some(({ id }) => id === message.callId)) repaired.push(message);
      unanswered = unanswered.filter(({ id }) => id !== message.callId);
    } else {
      repaired.push(...unanswered.map((call) => failedResult(call, INTERRUPTED)), message);
      unanswered = message.role === "assistant" ? message.calls : [];
    }
  }
  return [...repaired, ...unanswered.map((call) => failedResult(call, INTERRUPTED))];
}
