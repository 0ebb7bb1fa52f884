import type { ToolSpec } from "../../core/message.js";
import type { Model, ModelRequest, Thinking } from "../../core/model.js";
import type { Settings } from "../../settings/settings.js";
import { bearer, type Endpoint } from "../endpoint.js";
import { bodyWriter, systemPrompt } from "../wire/history.js";
import { createWireModel } from "../wire/model.js";
import { historyEncoder } from "./messages.js";
import { decoder } from "./reply.js";

/** A model behind chat completions, as compatible servers speak it. */
export function createOpenAiModel(endpoint: Endpoint, settings: Settings): Model {
  return createWireModel(
    endpoint,
    { path: "/chat/completions", headers: bearer(endpoint), framing: "events", encode: encoder(endpoint), decoder },
    settings,
  );
}

function encoder(endpoint: Endpoint): (request: ModelRequest) => Buffer[] {
  const write = bodyWriter("messages");
  const encodeHistory = historyEncoder(endpoint);
  const { hostname } = new URL(endpoint.baseUrl);
  // Azure's reasoning models refuse the older name, and many compatible servers know no other.
  const limitField = hostname.endsWith(".azure.com") ? "max_completion_tokens" : "max_tokens";

  return (request) => {
    const fields = {
      model: endpoint.name,
      stream: true,
      // Mistral reports usage unasked, and refuses fields that it does not know.
      stream_options: hostname.endsWith("mistral.ai") ? undefined : { include_usage: true },
      temperature: request.temperature,
      [limitField]: request.maxOutputTokens,
      response_format: request.json ? { type: "json_object" } : undefined,
      ...thinkingFields(endpoint.backend, request.thinking),
      // Claude caches only when asked, also through OpenRouter.
      cache_control:
        endpoint.backend === "openrouter" && endpoint.name.includes("claude") ? { type: "ephemeral" } : undefined,
      tools: functionTools(request.tools),
    };
    const system = systemPrompt(request);
    const opening = system ? [JSON.stringify({ role: "system", content: system })] : [];
    return write(fields, [...opening, ...encodeHistory(request.messages)]);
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
      return { thinking: { type: thinking === "off" ? "disabled" : "enabled" } };
    case "local":
    case "gguf":
    case "llamafile":
      return { chat_template_kwargs: { enable_thinking: thinking !== "off" } };
    default:
      return { reasoning_effort: effort };
  }
}
