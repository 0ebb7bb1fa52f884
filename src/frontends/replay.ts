import type { AgentEvent, AssistantMessage, ToolCall, ToolMessage } from "../core/index.js";
import { isRecord, TOOL_CALL } from "../core/index.js";

/** A saved reply or result as the events that it once was. Diffs and plans are not saved, so results show as text. */
export function eventsOf(message: AssistantMessage | ToolMessage): AgentEvent[] {
  const { role, text } = message;
  if (role === "tool") return [{ type: "tool_end", ...message, id: message.callId, details: {}, duration: 0 }];
  const starts = message.calls.map((call): AgentEvent => ({ type: "tool_start", ...asMeant(call) }));
  return text ? [{ type: "text", text }, ...starts] : starts;
}

/** The call inside a `tool_call`, which is the one that was shown when it ran. */
function asMeant(call: ToolCall): ToolCall {
  const { name, arguments: args } = call.arguments;
  if (call.name !== TOOL_CALL || typeof name !== "string") return call;
  return { ...call, name, arguments: isRecord(args) ? args : {} };
}
