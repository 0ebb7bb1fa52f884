import type {
  AssistantMessage,
  Message,
  Model,
  ModelName,
  ModelRequest,
  Thinking,
  ToolSpec,
} from "../../core/index.js";
import type { Settings } from "../../settings/settings.js";
import type { Endpoint } from "../endpoint.js";
import type { ReplyDraft } from "../wire/draft.js";
import { bodyWriter, orNothing, replayFor, systemPrompt, turnEncoder } from "../wire/history.js";
import { createWireModel } from "../wire/model.js";

/** A model behind the native Gemini API. */
export function createGoogleModel(endpoint: Endpoint, settings: Settings): Model {
  const path = `/models/${encodeURIComponent(endpoint.name.replace(/^models\//, ""))}:streamGenerateContent?alt=sse`;
  return createWireModel(endpoint, { path, framing: "events", encode: encoder(endpoint), decoder }, settings);
}

const BUDGETS = { off: 0, low: 2048, medium: 8192, high: 24_576, xhigh: 24_576, max: 24_576 };
/** Before Gemini 3, calls have no ids, and a result holds no images. */
const OLDER = /gemini-[12]\b/;
/** Google's stand-in for the signature of a call that Gemini did not make. */
const UNSIGNED = "skip_thought_signature_validator";

function encoder(model: ModelName): (request: ModelRequest) => Buffer[] {
  const write = bodyWriter("contents");
  const turnsOf = turnEncoder("model", "parts", (message) => partsOf(message, model));
  return (request) => {
    const system = systemPrompt(request);
    const hasTools = request.tools.length > 0;
    // Before Gemini 3, a schema is refused together with tools.
    const schema = hasTools && OLDER.test(model.name) ? undefined : request.schema;
    const fields = {
      generationConfig: {
        temperature: request.temperature,
        maxOutputTokens: request.maxOutputTokens,
        // Gemini refuses JSON mode together with tools.
        responseMimeType: schema || (request.json && !hasTools) ? "application/json" : undefined,
        responseJsonSchema: schema && { ...schema, $schema: undefined },
        thinkingConfig: thinkingConfig(model.name, request.thinking),
      },
      tools: hasTools ? [{ functionDeclarations: request.tools.map(declaration) }] : undefined,
      systemInstruction: system ? { parts: [{ text: system }] } : undefined,
    };
    return write(fields, turnsOf(request.messages));
  };
}

/** `parameters` takes only a subset of OpenAPI, and refuses `const` or `additionalProperties`. This takes JSON Schema. */
function declaration({ name, description, parameters }: ToolSpec): object {
  return { name, description, parametersJsonSchema: { ...parameters, $schema: undefined } };
}

/** Gemini 2 takes a budget. Later models take a level, and cannot stop thinking. */
function thinkingConfig(model: string, thinking: Thinking): object | undefined {
  if (thinking === "auto") return /gemini-(?!1|2\.0)/.test(model) ? { includeThoughts: true } : undefined;
  const includeThoughts = thinking !== "off";
  if (model.includes("gemini-2")) return { includeThoughts, thinkingBudget: BUDGETS[thinking] };
  return { includeThoughts, thinkingLevel: { off: "low", max: "high" }[thinking as string] ?? thinking };
}

function partsOf(message: Message, model: ModelName): object[] {
  if (message.role === "assistant") return modelParts(message, model);
  const images = (message.images ?? []).map(({ mediaType, data }) => ({ inlineData: { mimeType: mediaType, data } }));
  if (message.role === "user") return [{ text: orNothing(message.text) }, ...images];
  const response = { [message.ok ? "output" : "error"]: message.text };
  if (OLDER.test(model.name)) return [{ functionResponse: { name: message.name, response } }, ...images];
  const parts = images.length > 0 ? images : undefined;
  return [{ functionResponse: { id: message.callId, name: message.name, response, parts } }];
}

function modelParts(message: AssistantMessage, model: ModelName): object[] {
  const replay = replayFor<GoogleReplay>(model, message);
  // Of parallel calls, only the first is signed.
  const calls = message.calls.map(({ id, name, arguments: args }, index) => ({
    functionCall: { id: OLDER.test(model.name) ? undefined : id, name, args },
    thoughtSignature: replay?.calls[index] ?? (index === 0 ? UNSIGNED : undefined),
  }));
  if (calls.length === 0 || message.text.trim())
    return [{ text: orNothing(message.text), thoughtSignature: replay?.text }, ...calls];
  // A signature may come on a part with no text, and goes back on one, in the same place.
  const empty = replay?.text ? [{ text: "", thoughtSignature: replay.text }] : [];
  return replay?.isTextLast ? [...calls, ...empty] : [...empty, ...calls];
}

/** Sessions store this: the thought signatures of a reply's text and of each of its calls. */
export interface GoogleReplay {
  text?: string;
  isTextLast?: boolean;
  calls: (string | null)[];
}

interface Part {
  text?: string;
  thought?: boolean;
  thoughtSignature?: string;
  functionCall?: { id?: string; name: string; args?: unknown };
}

interface Chunk {
  candidates?: { content?: { parts?: Part[] }; finishReason?: string; finishMessage?: string }[];
  promptFeedback?: { blockReason?: string };
  usageMetadata?: {
    promptTokenCount?: number;
    candidatesTokenCount?: number;
    thoughtsTokenCount?: number;
    cachedContentTokenCount?: number;
  };
}

const FILTERS = /SAFETY|RECITATION|BLOCKLIST|PROHIBITED|SPII|LANGUAGE|MODEL_ARMOR/;
const ENDINGS: Record<string, ReplyDraft["ending"]> = {
  STOP: "complete",
  MAX_TOKENS: "truncated",
  CONTINUATION: "truncated",
};

function decoder(draft: ReplyDraft): (chunk: Chunk) => void {
  const replay: GoogleReplay = { calls: [] };

  function addPart({ text, thought, thoughtSignature, functionCall }: Part): void {
    if (thought) draft.think(text);
    else draft.say(text);
    if (functionCall) {
      draft.calls.push({ id: functionCall.id ?? "", name: functionCall.name, arguments: functionCall.args ?? {} });
      replay.calls.push(thoughtSignature ?? null);
    } else if (thoughtSignature) Object.assign(replay, { text: thoughtSignature, isTextLast: draft.calls.length > 0 });
    if (functionCall || thoughtSignature) draft.progress++;
    if (thoughtSignature) draft.replay = replay;
  }

  return ({ candidates, promptFeedback, usageMetadata: usage }) => {
    const { content, finishReason, finishMessage } = candidates?.[0] ?? {};
    for (const part of content?.parts ?? []) addPart(part);
    const reason = promptFeedback?.blockReason ?? finishReason;
    const isFiltered = promptFeedback?.blockReason || FILTERS.test(reason ?? "");
    if (reason) draft.end(reason, isFiltered ? { [reason]: "filtered" } : ENDINGS, finishMessage);
    if (usage?.promptTokenCount) {
      draft.usage = {
        input_tokens: usage.promptTokenCount,
        output_tokens: (usage.candidatesTokenCount ?? 0) + (usage.thoughtsTokenCount ?? 0),
        cached_tokens: usage.cachedContentTokenCount ?? 0,
      };
    }
  };
}
