import type { Message, Model, ModelName, ModelRequest } from "../../core/index.js";
import type { Settings } from "../../settings/settings.js";
import type { Endpoint } from "../endpoint.js";
import { openAiSchema } from "../wire/answer-schema.js";
import type { ReplyDraft } from "../wire/draft.js";
import { refusalError } from "../wire/faults.js";
import { bodyWriter, orNothing, replayFor, serialiseOnce, systemPrompt } from "../wire/history.js";
import { createWireModel } from "../wire/model.js";

/** A model behind OpenAI's Responses API. Nothing is stored there: each request carries the whole history. */
export function createResponsesModel(endpoint: Endpoint, settings: Settings): Model {
  return createWireModel(
    endpoint,
    {
      path: "/responses",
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
    const schema = openAiSchema(request.schema);
    const fields = {
      model: model.name,
      stream: true,
      store: false,
      prompt_cache_key: request.session,
      include: reasons ? ["reasoning.encrypted_content"] : undefined,
      reasoning:
        thinking === "auto"
          ? undefined
          : thinking === "off"
            ? { effort: "none" }
            : { effort: thinking, summary: "auto" },
      temperature: request.temperature,
      max_output_tokens: request.maxOutputTokens,
      text: request.json
        ? { format: { type: "json_object" } }
        : schema && { format: { type: "json_schema", ...schema } },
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

/** Sessions store this: a reply's encrypted reasoning, and whether its text was commentary or the answer. */
export interface ResponsesReplay {
  reasoning: object[];
  phase?: string;
}

type Item =
  | { type: "message"; phase?: string | null; content: { text?: string; refusal?: string }[] }
  | { type: "reasoning"; summary?: { text: string }[]; encrypted_content?: string | null }
  | { type: "function_call"; call_id?: string; name: string; arguments: unknown };

interface Response {
  output?: Item[];
  status?: string;
  error?: unknown;
  incomplete_details?: { reason?: string } | null;
  usage?: {
    input_tokens: number;
    output_tokens: number;
    input_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number };
  } | null;
}

type Chunk =
  | ({ type?: undefined } & Response)
  | { type: "response.output_text.delta" | "response.refusal.delta"; delta: string }
  | { type: "response.reasoning_summary_text.delta" | "response.reasoning_text.delta"; delta: string }
  | { type: "response.function_call_arguments.delta"; delta: string }
  | { type: "response.output_item.added" | "response.output_item.done"; item: Item }
  | { type: "response.completed" | "response.incomplete" | "response.failed"; response: Response };

const ENDINGS: Record<string, ReplyDraft["ending"]> = {
  completed: "complete",
  incomplete: "truncated",
  max_output_tokens: "truncated",
  content_filter: "filtered",
};

/** Without its id, which would tie it to the ids of the items after it. */
function reasoningOf(item: Item): object[] {
  if (item.type !== "reasoning" || !item.encrypted_content) return [];
  return [{ type: item.type, summary: item.summary ?? [], encrypted_content: item.encrypted_content }];
}

function decoder(draft: ReplyDraft, endpoint: Endpoint): (chunk: Chunk) => void {
  const replay: ResponsesReplay = { reasoning: [] };

  function addItem(item: Item): void {
    if (item.type === "function_call")
      draft.calls.push({ id: item.call_id ?? "", name: item.name, arguments: item.arguments });
    if (item.type === "message" && item.phase) replay.phase = item.phase;
    replay.reasoning.push(...reasoningOf(item));
    draft.progress++;
  }

  function addUnstreamed(item: Item): void {
    if (item.type === "message") for (const part of item.content) draft.say(part.text ?? part.refusal);
    if (item.type === "reasoning") for (const part of item.summary ?? []) draft.think(part.text);
    addItem(item);
  }

  function end({ status, error, output = [], incomplete_details: incomplete, usage }: Response): void {
    if (error) throw refusalError(endpoint, { body: JSON.stringify({ error }) });
    draft.end(incomplete?.reason ?? status ?? "completed", ENDINGS);
    // Azure sends the encrypted reasoning only with the whole response.
    const whole = output.flatMap(reasoningOf);
    if (whole.length > replay.reasoning.length) replay.reasoning = whole;
    if (replay.phase || replay.reasoning.length > 0) draft.replay = replay;
    if (!usage) return;
    const { input_tokens, output_tokens, input_tokens_details: details } = usage;
    draft.usage = { input_tokens, output_tokens, cached_tokens: details?.cached_tokens ?? 0 };
    draft.cacheWrites = details?.cache_write_tokens ?? 0;
  }

  return (chunk) => {
    switch (chunk.type) {
      case "response.output_text.delta":
      case "response.refusal.delta":
        return draft.say(chunk.delta);
      case "response.reasoning_summary_text.delta":
      case "response.reasoning_text.delta":
        return draft.think(chunk.delta);
      case "response.function_call_arguments.delta":
        if (chunk.delta) draft.progress++;
        return;
      case "response.output_item.added":
        return void draft.progress++;
      case "response.output_item.done":
        return addItem(chunk.item);
      case "response.completed":
      case "response.incomplete":
      case "response.failed":
        return end({ status: chunk.type.replace("response.", ""), ...chunk.response });
      case undefined:
        for (const item of chunk.output ?? []) addUnstreamed(item);
        return end(chunk);
    }
  };
}
