import { createHash } from "node:crypto";
import type {
  AssistantMessage,
  Image,
  Message,
  Model,
  ModelName,
  ModelRequest,
  Thinking,
  ToolMessage,
  ToolSpec,
} from "../../core/index.js";
import type { Settings } from "../../settings/settings.js";
import { makersName } from "../catalog/entry.js";
import type { Endpoint } from "../endpoint.js";
import { openAiSchema, schemaIfDue } from "../wire/answer-schema.js";
import {
  bodyWriter,
  markCached,
  NOTHING,
  orNothing,
  replayFor,
  serialiseOnce,
  systemPrompt,
  withCacheMarks,
} from "../wire/history.js";
import { createWireModel } from "../wire/model.js";
import { decoder, type OpenAiReplay } from "./reply.js";

/** A model behind chat completions, as compatible servers speak it. */
export function createOpenAiModel(endpoint: Endpoint, settings: Settings): Model {
  return createWireModel(
    endpoint,
    { path: "/chat/completions", framing: "events", encode: encoder(endpoint), decoder },
    settings,
  );
}

function encoder(endpoint: Endpoint): (request: ModelRequest) => Buffer[] {
  const write = bodyWriter("messages");
  const encodeHistory = historyEncoder(endpoint);
  const { hostname } = new URL(endpoint.baseUrl);
  // Azure's reasoning models refuse the older name, and many compatible servers know no other.
  const limitField = hostname.endsWith(".azure.com") ? "max_completion_tokens" : "max_tokens";
  const isAt = (backend: string, domain: string): boolean =>
    endpoint.backend === backend || `.${hostname}`.endsWith(`.${domain}`);
  // Some compatible servers refuse a field that they do not know.
  const isOpenAis = /^(gpt-\d|o\d)/.test(makersName(endpoint.name));
  const takesCacheKey = isAt("mistral", "mistral.ai") || isOpenAis;
  const isClaude = /claude/i.test(endpoint.name);

  return (request) => {
    // Other servers turn a schema into a grammar, which leaves no room for a call.
    const json_schema = openAiSchema(isOpenAis ? request.schema : schemaIfDue(request));
    const fields = {
      model: endpoint.name,
      stream: true,
      // Mistral reports usage unasked, and refuses fields that it does not know.
      stream_options: hostname.endsWith("mistral.ai") ? undefined : { include_usage: true },
      temperature: request.temperature,
      [limitField]: request.maxOutputTokens,
      response_format: request.json ? { type: "json_object" } : json_schema && { type: "json_schema", json_schema },
      ...thinkingFields(endpoint.backend, request.thinking),
      prompt_cache_key: takesCacheKey ? request.session : undefined,
      // Else Groq fails the request when the model calls a tool that is not in the list, such as an alias.
      disable_tool_validation: (isAt("groq", "groq.com") && request.tools.length > 0) || undefined,
      tools: functionTools(request.tools),
    };
    const system = systemPrompt(request);
    const opening = system ? [JSON.stringify({ role: "system", content: system })] : [];
    const history = encodeHistory(request.messages);
    // Claude caches only when asked, behind any gateway.
    if (!isClaude || !request.session) return write(fields, [...opening, ...history]);
    const [items, tail] = withCacheMarks(history);
    return write(fields, [...opening.map(markCached), ...items], tail);
  };
}

export function functionTools(tools: readonly ToolSpec[]): object[] | undefined {
  if (tools.length === 0) return undefined;
  return tools.map(({ name, description, parameters }) => ({
    type: "function",
    function: { name, description, parameters: { ...parameters, properties: parameters.properties ?? {} } },
  }));
}

function thinkingFields(backend: string, thinking: Thinking): object {
  if (thinking === "auto") return {};
  const effort = thinking === "off" ? "none" : thinking;
  switch (backend) {
    case "openrouter":
      return { reasoning: { effort } };
    case "deepseek":
      return thinking === "off"
        ? { thinking: { type: "disabled" } }
        : { thinking: { type: "enabled" }, reasoning_effort: effort };
    case "local":
    case "gguf":
    case "llamafile":
      return { chat_template_kwargs: { enable_thinking: thinking !== "off" } };
    default:
      return { reasoning_effort: effort };
  }
}

const MISTRAL = /(mi[sx]|magis|minis|devs|codes|pix)tral/i;
const FILLER = JSON.stringify({ role: "assistant", content: NOTHING });

function historyEncoder(model: ModelName): (messages: readonly Message[]) => string[] {
  // These families keep their rules on whichever server they run.
  const isMistral = MISTRAL.test(`${model.backend} ${model.name}`);
  const mustAlternate = isMistral || /gemma/i.test(model.name);
  const wireId = isMistral ? nineCharacters : (id: string) => id;

  const serialise = serialiseOnce((message) => {
    if (message.role === "assistant") return [assistantMessage(message, model, wireId)];
    if (message.role === "user") return [userMessage(message.text, message.images)];
    return [{ role: "tool", tool_call_id: wireId(message.callId), content: orNothing(message.text) }];
  });
  const serialiseImages = serialiseOnce(({ name, images }: ToolMessage) => [userMessage(`From ${name}:`, images)]);

  return (messages) => {
    const sent: string[] = [];
    let lastRole = "assistant";
    function add(role: Message["role"], json: string): void {
      if (mustAlternate && role === "user" && lastRole !== "assistant") sent.push(FILLER);
      sent.push(json);
      lastRole = role;
    }
    // A result cannot hold images, and nothing may come between the results of a round, so images follow the last.
    const waiting: ToolMessage[] = [];
    for (const [index, message] of messages.entries()) {
      add(message.role, serialise(message));
      if (message.role === "tool" && message.images?.length) waiting.push(message);
      if (messages[index + 1]?.role === "tool") continue;
      for (const result of waiting.splice(0)) add("user", serialiseImages(result));
    }
    return sent;
  };
}

function userMessage(text: string, images: Image[] = []): object {
  if (images.length === 0) return { role: "user", content: orNothing(text) };
  const parts = images.map(({ mediaType, data }) => ({
    type: "image_url",
    image_url: { url: `data:${mediaType};base64,${data}` },
  }));
  return { role: "user", content: [{ type: "text", text: orNothing(text) }, ...parts] };
}

function assistantMessage(message: AssistantMessage, model: ModelName, wireId: (id: string) => string): object {
  const replay = replayFor<OpenAiReplay>(model, message);
  const calls = message.calls.map(({ id, name, arguments: args }, index) => ({
    id: wireId(id),
    type: "function",
    function: { name, arguments: JSON.stringify(args) },
    extra_content: replay?.extras?.[index] ?? undefined,
  }));
  // DeepSeek wants the field even on replies that another model wrote.
  const wantsReasoning = replay?.reasoningContent || model.backend === "deepseek";
  const text = calls.length > 0 && !message.text.trim() ? null : orNothing(message.text);
  const thought = { type: "thinking", thinking: [{ type: "text", text: message.reasoning }] };
  return {
    role: "assistant",
    content: replay?.inContent && message.reasoning ? [thought, ...(text ? [{ type: "text", text }] : [])] : text,
    reasoning: replay?.reasoning && !replay.details && !wantsReasoning ? message.reasoning : undefined,
    reasoning_content: wantsReasoning ? (message.reasoning ?? "") : undefined,
    reasoning_details: message.replay?.isDetached && /claude/i.test(model.name) ? undefined : replay?.details,
    tool_calls: calls.length > 0 ? calls : undefined,
  };
}

/** Mistral takes only ids of nine letters and digits. */
function nineCharacters(id: string): string {
  if (/^[a-z0-9]{9}$/i.test(id)) return id;
  return createHash("sha256").update(id).digest("base64").replace(/\W/g, "").slice(0, 9);
}
