import type { Message } from "../core/message.js";
import type { ToolSpec } from "../core/tool.js";

const BYTES_PER_TOKEN = 4;
const TOKENS_PER_IMAGE = 1500;

const known = new WeakMap<Message | ToolSpec, number>();

/** A rough count that needs no tokenizer. */
export function estimateTokens(value: unknown): number {
  return Math.ceil(Buffer.byteLength(JSON.stringify(value)) / BYTES_PER_TOKEN);
}

export function tokensOf(messages: readonly Message[]): number {
  return messages.reduce((sum, message) => sum + (known.get(message) ?? measure(message)), 0);
}

export function tokensOfTool(tool: ToolSpec): number {
  if (!known.has(tool)) known.set(tool, estimateTokens(tool));
  return known.get(tool) ?? 0;
}

function measure(message: Message): number {
  const tokens =
    message.role === "assistant"
      ? estimateTokens([message.text, message.calls])
      : estimateTokens(message.text) + (message.images?.length ?? 0) * TOKENS_PER_IMAGE;
  known.set(message, tokens);
  return tokens;
}
