import type { IncomingMessage } from "node:http";
import type { Model, ModelReply, ModelRequest } from "../../core/index.js";
import {
  formatDuration,
  ModelError,
  quoteLongIntegers,
  refuseDeepNesting,
  summarise,
  ToolError,
} from "../../core/index.js";
import type { Settings } from "../../settings/settings.js";
import type { Endpoint } from "../endpoint.js";
import { DONE, type Framing, payloadsOf } from "./chunks.js";
import { ReplyDraft } from "./draft.js";
import { exchange, patienceFor } from "./exchange.js";
import { connectionError, OverflowError, refusalError } from "./faults.js";

/** About a million tokens, which no model writes unless it is stuck. */
const MAX_CHARACTERS = 4_000_000;

/** All that differs from one wire format to the next. */
export interface Dialect<Chunk> {
  path: string;
  headers?: Record<string, string>;
  framing: Framing;
  encode(request: ModelRequest): Buffer[];
  /** Starts on one reply. The function that it returns gets each chunk in turn. */
  decoder(draft: ReplyDraft): (chunk: Chunk) => void;
}

export function createWireModel<Chunk>(endpoint: Endpoint, dialect: Dialect<Chunk>, settings: Settings): Model {
  let { contextTokens } = endpoint;
  const { firstMs, idleMs } = patienceFor(endpoint, settings);
  return {
    backend: endpoint.backend,
    name: endpoint.name,
    get contextTokens() {
      return contextTokens;
    },
    async send(request, listener) {
      const { sessionHeader } = endpoint;
      const headers = {
        ...dialect.headers,
        ...(sessionHeader && request.session && { [sessionHeader]: request.session }),
      };
      const sent = { path: dialect.path, headers, body: dialect.encode(request), signal: listener.signal };
      const draft = new ReplyDraft(request, listener);
      let response: IncomingMessage | undefined;
      try {
        response = await exchange(endpoint, { ...sent, silenceMs: firstMs }, settings);
        const watch = watchProgress(response, draft, firstMs, idleMs);
        await receive(response, endpoint, dialect, draft, watch.check).finally(watch.stop);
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

/** Ends a reply that gains nothing for too long. The socket's own timer would be reset by every keep-alive. */
function watchProgress(
  response: IncomingMessage,
  draft: ReplyDraft,
  firstMs: number,
  idleMs: number,
): { check(): void; stop(): void } {
  function start(ms: number): NodeJS.Timeout | undefined {
    const giveUp = (): void =>
      void response.destroy(new ModelError(`The backend was silent for ${formatDuration(ms)}.`, "transient"));
    return ms > 0 ? setTimeout(giveUp, ms) : undefined;
  }
  // A reply that is all there cannot stall.
  if (response.complete) return { check() {}, stop() {} };
  let timer = start(firstMs);
  let seen = 0;
  return {
    check() {
      if (draft.progress === seen) return;
      if (seen > 0) timer?.refresh();
      else {
        clearTimeout(timer);
        timer = start(idleMs);
      }
      seen = draft.progress;
    },
    stop: () => clearTimeout(timer),
  };
}

async function receive<Chunk>(
  response: IncomingMessage,
  endpoint: Endpoint,
  dialect: Dialect<Chunk>,
  draft: ReplyDraft,
  onChunk: () => void,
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
    onChunk();
    if (draft.text.length + draft.reasoning.length > MAX_CHARACTERS)
      throw new ModelError(`The reply ran past ${MAX_CHARACTERS} characters. Ask again, or change --model.`);
  }
  if (!draft.ending && response.headers["content-type"]?.includes("html")) {
    throw new ModelError(`${new URL(endpoint.baseUrl).host} sent a web page instead of a reply. Check the base URL.`);
  }
}

function parseChunks(payload: string, { backend }: Endpoint): Record<string, unknown>[] {
  try {
    const chunks = [JSON.parse(quoteLongIntegers(payload)) ?? []].flat();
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
  const why = summarise(draft.explanation ?? "", 500).replace(/\.$/, "");
  if (ending === "failed") throw new ModelError(`${backend} stopped in mid-reply (${why}).`, "transient");
  if (ending === "filtered") {
    const step = "Reword the request, start a new conversation, or change --model";
    throw new ModelError(`The content filter at ${backend} stopped the reply (${why}). ${step}.`, "filtered");
  }
  return {
    text,
    ...(reasoning && { reasoning }),
    calls,
    truncated: ending === "truncated",
    usage,
    cacheWrites: draft.cacheWrites,
    ...(replay && { replay: { backend, data: { model: name, ...replay } } }),
  };
}
