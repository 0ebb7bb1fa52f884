import type { Message } from "../../core/message.js";
import type { ModelRequest } from "../../core/model.js";

/** A system prompt that offers the tools to a model whose server takes none. */
export function toolsAsText({ system, tools }: ModelRequest): string {
  if (tools.length === 0) return system;
  const how = 'To use one, write <tool_call>{"name": "…", "arguments": {…}}</tool_call> and wait for its result.';
  const list = tools.map(({ name, description, parameters }) => JSON.stringify({ name, description, parameters }));
  return [system, "You have these tools:", list.join("\n"), how].join("\n\n");
}

/** A message with its calls or its result spelled out, for the same model. */
export function callsAsText(message: Message): Message {
  if (message.role === "user") return message;
  if (message.role === "tool") {
    return { role: "user", text: `<tool_response>\n${message.text}\n</tool_response>`, images: message.images };
  }
  const calls = message.calls.map(({ id: _, ...call }) => `<tool_call>${JSON.stringify(call)}</tool_call>`);
  return { role: "assistant", text: [message.text, ...calls].join("\n").trim(), calls: [] };
}
