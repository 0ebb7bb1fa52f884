import { Template } from "@huggingface/jinja";
import type { Message, ModelRequest } from "../../core/index.js";
import { CALL_OPENING, describeTools, exampleMessages, writeCall, writeResult } from "./tool-prompt.js";

interface ChatMessage {
  role: string;
  content: string;
  tool_calls?: object[];
}

export interface ChatFormat {
  /** The model's template shows it tools, and has it write calls in a form that is recovered from text. */
  knowsTools: boolean;
  /** `protect` sees every text that is not the template's own. */
  render(request: ModelRequest, protect: (text: string) => string): string;
}

/** Lays a request out with the chat template that came with the model. */
export function chatFormat(source: string, specials: { bos_token: string; eos_token: string }): ChatFormat {
  const template = new Template(source);
  // GLM opens a call with the same tag, and goes on in a form of its own.
  const knowsTools = source.includes(CALL_OPENING) && !source.includes("<arg_key>");

  function render(request: ModelRequest, protect: (text: string) => string): string {
    // Reasoning takes minutes on a processor, so it is off unless asked for.
    const enable_thinking = request.thinking !== "auto" && request.thinking !== "off";
    function fill(chat: object): string {
      const data = JSON.parse(JSON.stringify(chat), (_, value) => (typeof value === "string" ? protect(value) : value));
      return template.render({ ...data, ...specials, enable_thinking, add_generation_prompt: true });
    }
    if (knowsTools) return fill(nativeChat(request));
    try {
      return fill({ messages: plainChat(request, "system") });
    } catch {
      // Some templates, such as Gemma 2's, refuse a system message.
      return fill({ messages: plainChat(request, "user") });
    }
  }
  return { knowsTools, render };
}

function nativeChat({ system, messages, tools }: ModelRequest): object {
  const chat = messages.map((message): ChatMessage => {
    const calls = message.role === "assistant" ? message.calls : [];
    const tool_calls = calls.map(({ id, ...call }) => ({ id, type: "function", function: call }));
    return { role: message.role, content: textOf(message), ...(calls.length > 0 && { tool_calls }) };
  });
  const offered = tools.map(({ name, description, parameters }) => ({
    type: "function",
    function: { name, description, parameters },
  }));
  return { messages: [{ role: "system", content: system }, ...chat], ...(tools.length > 0 && { tools: offered }) };
}

/** Calls and results become text, and neighbours of one role are joined, since many templates insist on turns. */
function plainChat({ system, messages, tools }: ModelRequest, systemRole: string): ChatMessage[] {
  const chat = [{ role: systemRole, content: tools.length > 0 ? `${system}\n\n${describeTools(tools)}` : system }];
  for (const message of [...exampleMessages(tools), ...messages]) {
    const next = plainMessage(message);
    const last = chat.at(-1);
    if (last?.role === next.role) last.content += `\n\n${next.content}`;
    else chat.push(next);
  }
  return chat;
}

function plainMessage(message: Message): ChatMessage {
  if (message.role === "assistant") {
    return { role: "assistant", content: [message.text, ...message.calls.map(writeCall)].join("") };
  }
  return { role: "user", content: message.role === "tool" ? writeResult(textOf(message)) : textOf(message) };
}

function textOf(message: Message): string {
  const hasImages = message.role !== "assistant" && message.images?.length;
  return hasImages ? `${message.text}\n[An image was left out: this model reads only text.]` : message.text;
}
