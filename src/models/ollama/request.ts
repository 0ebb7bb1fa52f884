import type { Message } from "../../core/message.js";
import type { ModelRequest, Thinking } from "../../core/model.js";
import type { Endpoint } from "../endpoint.js";
import { functionTools } from "../openai/model.js";
import { bodyWriter, serialiseOnce, systemPrompt } from "../wire/history.js";

export function encoder({ name, contextTokens }: Endpoint): (request: ModelRequest) => Buffer[] {
  const write = bodyWriter("messages");
  const serialise = serialiseOnce((message) => [encodeMessage(message)]);
  return (request) => {
    const fields = {
      model: name,
      stream: true,
      think: thinkValue(name, request.thinking),
      format: request.json ? "json" : undefined,
      // Without num_ctx the window is as small as 4,096 tokens, and what does not fit is dropped in silence.
      options: { num_ctx: contextTokens, temperature: request.temperature, num_predict: request.maxOutputTokens },
      tools: functionTools(request.tools),
    };
    const system = systemPrompt(request);
    const opening = system ? [JSON.stringify({ role: "system", content: system })] : [];
    return write(fields, [...opening, ...request.messages.map(serialise)]);
  };
}

function encodeMessage(message: Message): object {
  const { role, text: content } = message;
  if (role === "assistant") {
    const calls = message.calls.map(({ id, name, arguments: args }) => ({ id, function: { name, arguments: args } }));
    return { role, content, thinking: message.reasoning, tool_calls: calls.length > 0 ? calls : undefined };
  }
  const images = message.images?.map(({ data }) => data);
  if (role === "user") return { role, content, images };
  return { role, content, images, tool_name: message.name, tool_call_id: message.callId };
}

/** gpt-oss takes only levels; the other models take only on and off. */
function thinkValue(model: string, thinking: Thinking): boolean | string | undefined {
  if (thinking === "auto") return undefined;
  if (model.includes("gpt-oss")) return thinking === "off" ? "low" : thinking;
  return thinking !== "off";
}
