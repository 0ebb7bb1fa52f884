import type { Message, Model, ModelListener, ModelRequest, Thinking } from "../../core/index.js";
import { info, warning } from "../../core/index.js";
import type { Settings } from "../../settings/settings.js";
import { chosenWindow, isOllamaCloud } from "../catalog/entry.js";
import type { Endpoint, ModelServer } from "../endpoint.js";
import { functionTools } from "../openai/model.js";
import { schemaIfDue } from "../wire/answer-schema.js";
import type { ReplyDraft } from "../wire/draft.js";
import { bodyWriter, serialiseOnce, systemPrompt } from "../wire/history.js";
import { createWireModel } from "../wire/model.js";
import { DEFAULT_MODEL, installedModels, type ModelFacts, preferredModel, showModel } from "./installed.js";

/** Ollama reserves memory for the whole window at once, and a model's own can need tens of gigabytes. */
const LAPTOP_WINDOW = 32_768;
/** For a cloud model that does not give its own. */
const CLOUD_WINDOW = 128_000;

/** A model behind Ollama's native API, the only one that lets a request set the window. */
export async function openOllamaModel(
  server: ModelServer,
  wanted: string | undefined,
  settings: Settings,
  listener: ModelListener,
): Promise<Model> {
  const name = wanted ?? (await chooseModel(server, settings, listener));
  const contextTokens =
    chosenWindow({ backend: server.backend, name }, settings) ??
    windowOf(await showModel(server, name, settings, listener.signal), ceilingFor(server, name, settings));
  const endpoint = { ...server, name, contextTokens };
  return createWireModel(
    endpoint,
    {
      path: "/api/chat",
      framing: "lines",
      encode: encoder(endpoint),
      decoder: decoders(endpoint),
    },
    settings,
  );
}

async function chooseModel(server: ModelServer, settings: Settings, listener: ModelListener): Promise<string> {
  const name = preferredModel((await installedModels(server, settings, listener.signal)) ?? []) ?? DEFAULT_MODEL;
  listener.emit(info(`Using ollama/${name}. Choose another with --model.`));
  return name;
}

/** The largest window that the machine which runs the model is thought to have the memory for. */
function ceilingFor({ baseUrl }: ModelServer, name: string, { env }: Settings): number {
  if (isOllamaCloud(name) || new URL(baseUrl).hostname === "ollama.com") return Infinity;
  const chosen = Number(env.OLLAMA_CONTEXT_LENGTH);
  return Number.isInteger(chosen) && chosen > 0 ? chosen : LAPTOP_WINDOW;
}

function windowOf({ parameters = "", model_info = {}, remote_host }: ModelFacts, ceiling: number): number {
  const trained = Object.entries(model_info).find(([key]) => /^[^.]+\.context_length$/.test(key))?.[1];
  const inModelfile = Number(/^num_ctx\s+(\d+)/m.exec(parameters)?.[1] ?? 0);
  const window = Math.min(Number(trained) || Infinity, remote_host ? Infinity : Math.max(inModelfile, ceiling));
  return window === Infinity ? CLOUD_WINDOW : window;
}

function encoder({ name, contextTokens }: Endpoint): (request: ModelRequest) => Buffer[] {
  const write = bodyWriter("messages");
  const serialise = serialiseOnce((message) => [encodeMessage(message)]);
  return (request) => {
    const fields = {
      model: name,
      stream: true,
      think: thinkValue(name, request.thinking),
      format: request.json ? "json" : schemaIfDue(request),
      // Without num_ctx the window is as small as 4,096 tokens, and what does not fit is dropped in silence.
      options: { num_ctx: contextTokens, temperature: request.temperature, num_predict: request.maxOutputTokens },
      tools: functionTools(request.tools),
    };
    const system = systemPrompt(request);
    const opening = system ? [JSON.stringify({ role: "system", content: system })] : [];
    return write(fields, [...opening, ...request.messages.map(serialise)]);
  };
}

function encodeMessage(message: Message): object {
  const { role, text: content } = message;
  if (role === "assistant") {
    const calls = message.calls.map(({ id, name, arguments: args }) => ({ id, function: { name, arguments: args } }));
    return { role, content, thinking: message.reasoning, tool_calls: calls.length > 0 ? calls : undefined };
  }
  const images = message.images?.map(({ data }) => data);
  if (role === "user") return { role, content, images };
  return { role, content, images, tool_name: message.name, tool_call_id: message.callId };
}

/** gpt-oss takes only levels; the other models take only on and off. */
function thinkValue(model: string, thinking: Thinking): boolean | string | undefined {
  if (thinking === "auto") return undefined;
  if (model.includes("gpt-oss")) return { off: "low", xhigh: "high", max: "high" }[thinking as string] ?? thinking;
  return thinking !== "off";
}

interface Chunk {
  message?: {
    content?: string;
    thinking?: string;
    tool_calls?: { id?: string; function: { name: string; arguments?: unknown } }[] | null;
  };
  done?: boolean;
  done_reason?: string;
  prompt_eval_count?: number;
  eval_count?: number;
}

/** Real text has about four characters a token, so an estimate at this rate is surely too low. */
const CHARACTERS_PER_TOKEN = 7;

/** Makes the decoder of each reply. Between replies it remembers how much Ollama may have cached. */
function decoders({ contextTokens }: Endpoint): (draft: ReplyDraft) => (chunk: Chunk) => void {
  let cachedTokens = 0;

  function wasCut(request: ModelRequest, counted: number): boolean {
    const sent = fewestTokens(request);
    // Some versions count only what was not cached.
    const fresh = sent - cachedTokens;
    cachedTokens = sent;
    return sent > contextTokens || (fresh > 1000 && counted < fresh);
  }

  return (draft) => (chunk) => {
    const { message, prompt_eval_count: counted, eval_count = 0 } = chunk;
    draft.think(message?.thinking);
    draft.say(message?.content);
    for (const { id = "", function: call } of message?.tool_calls ?? []) {
      draft.calls.push({ id, name: call.name, arguments: call.arguments ?? {} });
      draft.progress++;
    }
    if (!chunk.done) return;
    draft.end(chunk.done_reason || "stop", { stop: "complete", length: "truncated" });
    draft.usage = { input_tokens: counted ?? 0, output_tokens: eval_count, cached_tokens: 0 };
    if (counted && wasCut(draft.request, counted)) {
      const step = "Raise context_tokens under [agent], or use a model with a larger window";
      draft.listener.emit(warning(`Ollama read only ${counted} tokens, so it seems to have cut the input. ${step}.`));
    }
  };
}

function fewestTokens({ system, messages }: ModelRequest): number {
  return messages.reduce((sum, { text }) => sum + text.length, system.length) / CHARACTERS_PER_TOKEN;
}
