import { ModelError } from "../../core/errors.js";
import type { ReplyDraft } from "../wire/draft.js";

/** Sessions store this: the thought signatures of a reply's text and of each of its calls. */
export interface GoogleReplay {
  text?: string;
  calls: (string | null)[];
}

interface Part {
  text?: string;
  thought?: boolean;
  thoughtSignature?: string;
  functionCall?: { id?: string; name: string; args?: unknown };
}

interface Chunk {
  candidates?: { content?: { parts?: Part[] }; finishReason?: string }[];
  promptFeedback?: { blockReason?: string };
  usageMetadata?: {
    promptTokenCount?: number;
    candidatesTokenCount?: number;
    thoughtsTokenCount?: number;
    cachedContentTokenCount?: number;
  };
}

const FILTERS = /SAFETY|RECITATION|BLOCKLIST|PROHIBITED|SPII/;

export function decoder(draft: ReplyDraft): (chunk: Chunk) => void {
  const replay: GoogleReplay = { calls: [] };

  function addPart({ text, thought, thoughtSignature, functionCall }: Part): void {
    if (thought) draft.think(text);
    else draft.say(text);
    if (functionCall) {
      draft.calls.push({ id: functionCall.id ?? "", name: functionCall.name, arguments: functionCall.args ?? {} });
      replay.calls.push(thoughtSignature ?? null);
    } else if (thoughtSignature) replay.text = thoughtSignature;
    if (thoughtSignature) draft.replay = replay;
  }

  return ({ candidates, promptFeedback, usageMetadata: usage }) => {
    const { content, finishReason } = candidates?.[0] ?? {};
    for (const part of content?.parts ?? []) addPart(part);
    if (finishReason === "MALFORMED_FUNCTION_CALL") throw new ModelError("Gemini garbled a tool call.", "transient");
    if (promptFeedback?.blockReason || FILTERS.test(finishReason ?? "")) draft.ending = "filtered";
    else if (finishReason) draft.ending = finishReason === "MAX_TOKENS" ? "truncated" : "complete";
    if (usage?.promptTokenCount) {
      draft.usage = {
        input_tokens: usage.promptTokenCount,
        output_tokens: (usage.candidatesTokenCount ?? 0) + (usage.thoughtsTokenCount ?? 0),
        cached_tokens: usage.cachedContentTokenCount ?? 0,
      };
    }
  };
}
