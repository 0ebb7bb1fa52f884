import type { AgentEvent, AssistantMessage, ToolMessage } from "../core/index.js";

/** A saved reply or result as the events that it once was. Diffs and plans are not saved, so results show as text. */
export function eventsOf(message: AssistantMessage | ToolMessage): AgentEvent[] {
  const { role, text } = message;
  if (role === "tool") return [{ type: "tool_end", ...message, id: message.callId, details: {}, duration: 0 }];
  const starts = message.calls.map((call): AgentEvent => ({ type: "tool_start", ...call }));
  return text ? [{ type: "text", text }, ...starts] : starts;
}
