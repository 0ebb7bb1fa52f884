import { warning } from "../../core/event.js";
import type { ModelRequest } from "../../core/model.js";
import type { Endpoint } from "../endpoint.js";
import type { ReplyDraft } from "../wire/draft.js";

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
export function decoders({ contextTokens }: Endpoint): (draft: ReplyDraft) => (chunk: Chunk) => void {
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
    }
    if (!chunk.done) return;
    draft.ending = chunk.done_reason === "length" ? "truncated" : "complete";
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
