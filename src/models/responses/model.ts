import type { Message } from "../../core/message.js";
import type { Model, ModelName, ModelRequest } from "../../core/model.js";
import type { Settings } from "../../settings/settings.js";
import { bearer, type Endpoint } from "../endpoint.js";
import { bodyWriter, orNothing, replayFor, serialiseOnce, systemPrompt } from "../wire/history.js";
import { createWireModel } from "../wire/model.js";
import { decoder, type ResponsesReplay } from "./reply.js";

/** A model behind OpenAI's Responses API. Nothing is stored there: each request carries the whole history. */
export function createResponsesModel(endpoint: Endpoint, settings: Settings): Model {
  return createWireModel(
    endpoint,
    {
      path: "/responses",
      headers: bearer(endpoint),
      framing: "events",
      encode: encoder(endpoint),
      decoder: (draft) => decoder(draft, endpoint),
    },
    settings,
  );
}

function encoder(model: ModelName): (request: ModelRequest) => Buffer[] {
  const write = bodyWriter("input");
  const serialise = serialiseOnce((message) => itemsOf(message, model));
  const reasons = !/^(gpt-[34]|chatgpt)/.test(model.name);
  return (request) => {
    const { thinking } = request;
    // Strict is the default here, and would make every parameter required.
    const tools = request.tools.map(({ name, description, parameters }) => ({
      type: "function",
      name,
      description,
      parameters: { ...parameters, properties: parameters.properties ?? {} },
      strict: false,
    }));
    const fields = {
      model: model.name,
      stream: true,
      store: false,
      include: reasons ? ["reasoning.encrypted_content"] : undefined,
      reasoning:
        thinking === "auto"
          ? undefined
          : thinking === "off"
            ? { effort: "none" }
            : { effort: thinking, summary: "auto" },
      temperature: request.temperature,
      max_output_tokens: request.maxOutputTokens,
      text: request.json ? { format: { type: "json_object" } } : undefined,
      tools: tools.length > 0 ? tools : undefined,
    };
    const system = systemPrompt(request);
    const opening = system ? [JSON.stringify({ role: "system", content: system })] : [];
    return write(fields, [...opening, ...request.messages.map(serialise)]);
  };
}

function itemsOf(message: Message, model: ModelName): object[] {
  const text = orNothing(message.text);
  if (message.role === "assistant") {
    const replay = replayFor<ResponsesReplay>(model, message);
    const calls = message.calls.map(({ id, name, arguments: args }) => ({
      type: "function_call",
      call_id: id,
      name,
      arguments: JSON.stringify(args),
    }));
    const said =
      calls.length > 0 && !message.text.trim() ? [] : [{ role: "assistant", content: text, phase: replay?.phase }];
    return [...(replay?.reasoning ?? []), ...said, ...calls];
  }
  const images = (message.images ?? []).map(({ mediaType, data }) => ({
    type: "input_image",
    image_url: `data:${mediaType};base64,${data}`,
  }));
  const content = images.length > 0 ? [{ type: "input_text", text }, ...images] : text;
  if (message.role === "user") return [{ role: "user", content }];
  return [{ type: "function_call_output", call_id: message.callId, output: content }];
}
