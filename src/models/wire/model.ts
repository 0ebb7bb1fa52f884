import type { IncomingMessage } from "node:http";
import type { Model, ModelReply, ModelRequest } from "../../core/index.js";
import { ModelError, refuseDeepNesting, ToolError } from "../../core/index.js";
import type { Settings } from "../../settings/settings.js";
import type { Endpoint } from "../endpoint.js";
import { DONE, type Framing, payloadsOf } from "./chunks.js";
import { ReplyDraft } from "./draft.js";
import { exchange } from "./exchange.js";
import { connectionError, OverflowError, refusalError } from "./faults.js";

/** About a million tokens, which no model writes unless it is stuck. */
const MAX_CHARACTERS = 4_000_000;

/** All that differs from one wire format to the next. */
export interface Dialect<Chunk> {
  path: string;
  headers: Record<string, string>;
  framing: Framing;
  encode(request: ModelRequest): Buffer[];
  /** Starts on one reply. The function that it returns gets each chunk in turn. */
  decoder(draft: ReplyDraft): (chunk: Chunk) => void;
}

export function createWireModel<Chunk>(endpoint: Endpoint, dialect: Dialect<Chunk>, settings: Settings): Model {
  let { contextTokens } = endpoint;
  return {
    backend: endpoint.backend,
    name: endpoint.name,
    get contextTokens() {
      return contextTokens;
    },
    async send(request, listener) {
      const { path, headers } = dialect;
      const sent = { path, headers, body: dialect.encode(request), signal: listener.signal };
      const draft = new ReplyDraft(request, listener);
      let response: IncomingMessage | undefined;
      try {
        response = await exchange(endpoint, sent, settings);
        await receive(response, endpoint, dialect, draft);
        return finish(draft, endpoint);
      } catch (error) {
        response?.destroy();
        listener.signal.throwIfAborted();
        if (error instanceof OverflowError && error.limit) contextTokens = Math.min(contextTokens, error.limit);
        throw connectionError(endpoint, error);
      }
    },
    close: async () => {},
  };
}

async function receive<Chunk>(
  response: IncomingMessage,
  endpoint: Endpoint,
  dialect: Dialect<Chunk>,
  draft: ReplyDraft,
): Promise<void> {
  const decode = dialect.decoder(draft);
  for await (const payload of payloadsOf(response, dialect.framing)) {
    draft.listener.signal.throwIfAborted();
    if (payload === DONE) {
      draft.ending ??= "complete";
      // Drained, the connection serves the next request. One that the server holds open must not hold us.
      if (!response.complete) response.socket.unref();
      response.resume();
      return;
    }
    for (const chunk of parseChunks(payload, endpoint)) {
      if (chunk.error || (chunk.object ?? chunk.type) === "error")
        throw refusalError(endpoint, { body: JSON.stringify(chunk) });
      decode(chunk as Chunk);
    }
    if (draft.text.length + draft.reasoning.length > MAX_CHARACTERS)
      throw new ModelError(`The reply ran past ${MAX_CHARACTERS} characters. Ask again, or change --model.`);
  }
  if (!draft.ending && response.headers["content-type"]?.includes("html")) {
    throw new ModelError(`${new URL(endpoint.baseUrl).host} sent a web page instead of a reply. Check the base URL.`);
  }
}

function parseChunks(payload: string, { backend }: Endpoint): Record<string, unknown>[] {
  try {
    const chunks = [JSON.parse(payload) ?? []].flat();
    refuseDeepNesting(chunks);
    return chunks;
  } catch (error) {
    if (error instanceof ToolError)
      throw new ModelError(`${backend} sent a reply that cannot be used. ${error.message}`);
    throw new ModelError(`${backend} sent a reply that is not valid JSON.`, "transient");
  }
}

function finish(draft: ReplyDraft, { backend, name }: Endpoint): ModelReply {
  const { text, reasoning, calls, usage, ending, replay } = draft;
  if (!ending) throw new ModelError(`The reply from ${backend} broke off before its end.`, "transient");
  if (ending === "filtered") {
    throw new ModelError(`The content filter at ${backend} stopped the reply. Reword the request, or change --model.`);
  }
  return {
    text,
    ...(reasoning && { reasoning }),
    calls,
    truncated: ending === "truncated",
    usage,
    ...(replay && { replay: { backend, data: { model: name, ...replay } } }),
  };
}
