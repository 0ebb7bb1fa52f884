import type { AssistantMessage, Image, Message } from "../../core/message.js";
import type { Model, ModelName, ModelRequest } from "../../core/model.js";
import type { Settings } from "../../settings/settings.js";
import type { Endpoint } from "../endpoint.js";
import { bodyWriter, orNothing, replayFor, systemPrompt, turnEncoder } from "../wire/history.js";
import { createWireModel } from "../wire/model.js";
import { type AnthropicReplay, decoder } from "./reply.js";

/** A model behind Anthropic's Messages API. */
export function createAnthropicModel(endpoint: Endpoint, settings: Settings): Model {
  const headers = { "anthropic-version": "2023-06-01", ...(endpoint.apiKey && { "x-api-key": endpoint.apiKey }) };
  return createWireModel(
    endpoint,
    { path: "/messages", headers, framing: "events", encode: encoder(endpoint), decoder },
    settings,
  );
}

const CACHED = { type: "ephemeral" };
const OUTPUT_TOKENS = 32_000;
const BUDGETS = { low: 2048, medium: 8192, high: 20_000 };
/** Up to 4.5, thinking takes a budget. Later models take an effort, and refuse budgets. */
const TAKES_BUDGET = /claude-(3|[a-z]+-4(-[015])?(-\d{8}|-latest)?$)/;

export function encoder(model: ModelName): (request: ModelRequest) => Buffer[] {
  const write = bodyWriter("messages");
  const turnsOf = turnEncoder("assistant", "content", (message) => blocksOf(message, model));
  return (request) => {
    const system = systemPrompt(request);
    const tools = request.tools.map(({ name, description, parameters }) => ({
      name,
      description,
      input_schema: parameters,
    }));
    const fields = {
      model: model.name,
      stream: true,
      ...samplingFields(model.name, request),
      // At the top level, this breakpoint follows the last message without changing any.
      cache_control: CACHED,
      tools: tools.length > 0 ? tools : undefined,
      // This one keeps tools and system prompt cached across sessions and compactions.
      system: system ? [{ type: "text", text: system, cache_control: CACHED }] : undefined,
    };
    return write(fields, turnsOf(request.messages));
  };
}

/** Thinking counts against max_tokens, and rules out a temperature. */
function samplingFields(model: string, { thinking, temperature, maxOutputTokens }: ModelRequest): object {
  const max_tokens = maxOutputTokens ?? OUTPUT_TOKENS;
  if (thinking === "auto") return { max_tokens, temperature };
  if (thinking === "off") return { max_tokens, temperature, thinking: { type: "disabled" } };
  const budget_tokens = BUDGETS[thinking];
  const room = maxOutputTokens ? maxOutputTokens + budget_tokens : OUTPUT_TOKENS;
  if (TAKES_BUDGET.test(model)) return { max_tokens: room, thinking: { type: "enabled", budget_tokens } };
  return {
    max_tokens: room,
    thinking: { type: "adaptive", display: "summarized" },
    output_config: { effort: thinking },
  };
}

function blocksOf(message: Message, model: ModelName): object[] {
  if (message.role === "assistant") return assistantBlocks(message, model);
  const content = [{ type: "text", text: orNothing(message.text) }, ...(message.images ?? []).map(imageBlock)];
  if (message.role === "user") return content;
  return [{ type: "tool_result", tool_use_id: message.callId, content, is_error: message.ok ? undefined : true }];
}

function imageBlock({ mediaType, data }: Image): object {
  return { type: "image", source: { type: "base64", media_type: mediaType, data } };
}

function assistantBlocks(message: AssistantMessage, model: ModelName): object[] {
  const calls = message.calls.map(({ id, name, arguments: input }) => ({ type: "tool_use", id, name, input }));
  const hasText = message.text.trim() !== "";
  if (!hasText && calls.length === 0) return [{ type: "text", text: orNothing("") }];
  const original = replayFor<AnthropicReplay>(model, message)?.blocks;
  if (!original) return hasText ? [{ type: "text", text: message.text }, ...calls] : calls;
  // Thinking must go back in its place between the other blocks.
  const blocks = original.flatMap((block): object[] => (block.type === "tool_use" ? calls.splice(0, 1) : [block]));
  return [...blocks, ...calls];
}
