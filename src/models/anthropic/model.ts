import type {
  AssistantMessage,
  CallRequest,
  Image,
  Message,
  Model,
  ModelName,
  ModelRequest,
} from "../../core/index.js";
import type { Settings } from "../../settings/settings.js";
import { makersName } from "../catalog/entry.js";
import type { Endpoint } from "../endpoint.js";
import { closedSchema } from "../wire/answer-schema.js";
import type { Framing } from "../wire/chunks.js";
import type { ReplyDraft } from "../wire/draft.js";
import {
  bodyWriter,
  CACHED,
  orNothing,
  replayFor,
  systemPrompt,
  turnEncoder,
  withCacheMarks,
} from "../wire/history.js";
import { createWireModel } from "../wire/model.js";

/** How a cloud's version of the API differs. `fields` take the place of the model's name and `stream`. */
export interface Hosting {
  path: string;
  fields: object;
  framing?: Framing;
}

/** A model behind Anthropic's Messages API. */
export function createAnthropicModel(endpoint: Endpoint, settings: Settings, hosting?: Hosting): Model {
  const { path = "/messages", framing = "events" } = hosting ?? {};
  const headers = hosting ? undefined : { "anthropic-version": "2023-06-01" };
  return createWireModel(endpoint, { path, headers, framing, encode: encoder(endpoint, hosting), decoder }, settings);
}

/** For a model that the catalog does not have. */
const OUTPUT_TOKENS = 32_000;
const BUDGETS = { low: 2048, medium: 8192, high: 20_000, xhigh: 20_000, max: 20_000 };
const LEAST_BUDGET = 1024;
/** Up to 4.5, thinking takes a budget. Later models take an effort, and refuse budgets. */
const TAKES_BUDGET = /^claude-(3|[a-z]+-4(-[015])?(-latest)?$)/;

function encoder(model: Endpoint, hosting?: Hosting): (request: ModelRequest) => Buffer[] {
  const write = bodyWriter("messages");
  const turnsOf = turnEncoder("assistant", "content", (message) => blocksOf(message, model));
  return (request) => {
    const system = systemPrompt(request);
    const tools = request.tools.map(({ name, description, parameters }) => ({
      name,
      description,
      input_schema: parameters,
    }));
    const sampling = samplingFields(model, request);
    const schema = request.schema && closedSchema(request.schema);
    const fields = {
      ...(hosting?.fields ?? { model: model.name, stream: true }),
      ...sampling,
      ...(schema && {
        output_config: { ...(sampling.output_config as object), format: { type: "json_schema", schema } },
      }),
      tools: tools.length > 0 ? tools : undefined,
      // This mark keeps tools and system prompt cached across sessions and compactions.
      system: system ? [{ type: "text", text: system, cache_control: request.session && CACHED }] : undefined,
    };
    const turns = turnsOf(request.messages);
    return request.session ? write(fields, ...withCacheMarks(turns)) : write(fields, turns);
  };
}

/** Thinking counts against max_tokens, and rules out a temperature. */
function samplingFields(
  { name, outputTokens = OUTPUT_TOKENS }: Endpoint,
  request: ModelRequest,
): Record<string, unknown> {
  const { thinking, temperature, maxOutputTokens } = request;
  const max_tokens = maxOutputTokens ?? outputTokens;
  const plain = makersName(name);
  // Unless they are asked for it, the newer models keep their thinking to themselves.
  const adaptive = { type: "adaptive", display: "summarized" };
  if (thinking === "auto") {
    const isAdaptive = plain.startsWith("claude-") && !TAKES_BUDGET.test(plain) && temperature === undefined;
    return { max_tokens, temperature, thinking: isAdaptive ? adaptive : undefined };
  }
  if (thinking === "off") return { max_tokens, temperature, thinking: { type: "disabled" } };
  const room = Math.max(Math.min(max_tokens + BUDGETS[thinking], outputTokens), max_tokens);
  if (!TAKES_BUDGET.test(plain)) return { max_tokens: room, thinking: adaptive, output_config: { effort: thinking } };
  const budget_tokens = Math.max(Math.min(BUDGETS[thinking], room - 1), LEAST_BUDGET);
  return { max_tokens: room, thinking: { type: "enabled", budget_tokens } };
}

function blocksOf(message: Message, model: ModelName): object[] {
  if (message.role === "assistant") return assistantBlocks(message, model);
  const images = (message.images ?? []).map(imageBlock);
  const text = orNothing(message.text);
  if (message.role === "user") return [{ type: "text", text }, ...images];
  // A result that is marked as an error may hold only text.
  const isMarked = !message.ok && images.length === 0;
  const content = [{ type: "text", text: message.ok || isMarked ? text : `The call failed: ${text}` }, ...images];
  return [{ type: "tool_result", tool_use_id: message.callId, content, is_error: isMarked || undefined }];
}

function imageBlock({ mediaType, data }: Image): object {
  return { type: "image", source: { type: "base64", media_type: mediaType, data } };
}

function assistantBlocks(message: AssistantMessage, model: ModelName): object[] {
  const calls = message.calls.map(({ id, name, arguments: input }) => ({ type: "tool_use", id, name, input }));
  const hasText = message.text.trim() !== "";
  if (!hasText && calls.length === 0) return [{ type: "text", text: orNothing("") }];
  const original = replayFor<AnthropicReplay>(model, message)?.blocks;
  if (!original || message.replay?.isDetached)
    return hasText ? [{ type: "text", text: message.text }, ...calls] : calls;
  // Thinking must go back in its place between the other blocks.
  const blocks = original.flatMap((block): object[] => (block.type === "tool_use" ? calls.splice(0, 1) : [block]));
  return [...blocks, ...calls];
}

/** Sessions store this: the blocks of a reply that has signed thinking, each call as a bare marker. */
export interface AnthropicReplay {
  blocks: Block[];
}

interface Block {
  type: string;
  text?: string;
  thinking?: string;
  signature?: string;
  id?: string;
  name?: string;
  input?: unknown;
}

interface Counts {
  input_tokens?: number | null;
  output_tokens?: number | null;
  cache_read_input_tokens?: number | null;
  cache_creation_input_tokens?: number | null;
}

interface Stop {
  stop_reason?: string | null;
  stop_details?: { explanation?: string | null } | null;
}

type Chunk =
  | ({ type: "message"; content: Block[]; usage?: Counts } & Stop)
  | { type: "message_start"; message: { usage?: Counts } }
  | { type: "content_block_start"; index: number; content_block: Block }
  | { type: "content_block_delta"; index: number; delta: Block & { partial_json?: string } }
  | { type: "message_delta"; delta: Stop; usage?: Counts };

const ENDINGS: Record<string, ReplyDraft["ending"]> = {
  end_turn: "complete",
  tool_use: "complete",
  stop_sequence: "complete",
  max_tokens: "truncated",
  model_context_window_exceeded: "truncated",
  refusal: "filtered",
  sensitive: "filtered",
};

function decoder(draft: ReplyDraft): (chunk: Chunk) => void {
  const blocks: Block[] = [];
  const open = new Map<number, { block: Block; call?: CallRequest }>();
  let counts: Counts = {};

  function start(index: number, block: Block): void {
    draft.progress++;
    draft.say(block.text);
    draft.think(block.thinking);
    if (block.type !== "tool_use") {
      blocks.push(block);
      open.set(index, { block });
      return;
    }
    // A streamed call starts with an empty object, which must not pass for the arguments of one that is then cut off.
    const hasInput = Object.keys(block.input ?? {}).length > 0;
    const call = { id: block.id ?? "", name: block.name ?? "", arguments: hasInput ? block.input : "" };
    draft.calls.push(call);
    blocks.push({ type: "tool_use" });
    open.set(index, { block, call });
  }

  function extend(index: number, delta: Block & { partial_json?: string }): void {
    const { block, call } = open.get(index) ?? {};
    draft.say(delta.text);
    draft.think(delta.thinking);
    if (delta.partial_json || delta.signature) draft.progress++;
    if (call && delta.partial_json) call.arguments += delta.partial_json;
    for (const field of ["text", "thinking", "signature"] as const) {
      if (block && delta[field]) block[field] = (block[field] ?? "") + delta[field];
    }
  }

  function end({ stop_reason, stop_details }: Stop, last: Counts = {}): void {
    const count = (key: keyof Counts): number => last[key] ?? counts[key] ?? 0;
    const cached = count("cache_read_input_tokens");
    draft.usage = {
      input_tokens: count("input_tokens") + count("cache_creation_input_tokens") + cached,
      output_tokens: count("output_tokens"),
      cached_tokens: cached,
    };
    draft.cacheWrites = count("cache_creation_input_tokens");
    if (stop_reason) draft.end(stop_reason, ENDINGS, stop_details?.explanation);
    if (blocks.some(isSigned)) draft.replay = { blocks: blocks.filter(isSendable) } satisfies AnthropicReplay;
  }

  return (chunk) => {
    switch (chunk.type) {
      case "message":
        for (const [index, block] of chunk.content.entries()) start(index, block);
        return end({ ...chunk, stop_reason: chunk.stop_reason ?? "end_turn" }, chunk.usage);
      case "message_start":
        counts = chunk.message.usage ?? {};
        return;
      case "content_block_start":
        return start(chunk.index, chunk.content_block);
      case "content_block_delta":
        return extend(chunk.index, chunk.delta);
      case "message_delta":
        return end(chunk.delta, chunk.usage);
    }
  };
}

function isSigned(block: Block): boolean {
  return Boolean(block.signature) || block.type === "redacted_thinking";
}

function isSendable(block: Block): boolean {
  return isSigned(block) || block.type === "tool_use" || Boolean(block.text?.trim());
}
