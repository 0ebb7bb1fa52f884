// What goes into a request, and how much of the model's window that takes.
import type { Message, Model, ModelRequest, ToolSpec } from "../core/index.js";

const COMPACT_AT = 0.8;
const BYTES_PER_TOKEN = 4;

const TOKENS_PER_IMAGE = 1500;

const known = new WeakMap<Message | ToolSpec, number>();

/** Where the context window goes, in tokens. */
export interface ContextUse {
  system: number;
  tools: number;
  messages: number;
  total: number;
}

/** `unseen` is how far the model's last count was above the estimate. */
export function contextUse({ system, tools, messages }: ModelRequest, unseen: number): ContextUse {
  const parts = {
    system: estimateTokens(system),
    tools: tools.reduce((sum, tool) => sum + tokensOfTool(tool), 0),
    messages: tokensOf(messages),
  };
  return { ...parts, total: parts.system + parts.tools + parts.messages + unseen };
}

/** When the instructions and tools are what fills the window, a summary would gain nothing, round after round. */
export function needsCompaction(
  { total, system, tools }: ContextUse,
  { contextTokens }: Pick<Model, "contextTokens">,
): boolean {
  return total > contextTokens * COMPACT_AT && total - system - tools > contextTokens * 0.2;
}

/** A rough count that needs no tokenizer. */
function estimateTokens(value: unknown): number {
  return Math.ceil(Buffer.byteLength(JSON.stringify(value)) / BYTES_PER_TOKEN);
}

export function tokensOf(messages: readonly Message[]): number {
  return messages.reduce((sum, message) => sum + (known.get(message) ?? measure(message)), 0);
}

function tokensOfTool(tool: ToolSpec): number {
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
