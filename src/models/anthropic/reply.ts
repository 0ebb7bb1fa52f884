import type { CallRequest } from "../../core/message.js";
import type { ReplyDraft } from "../wire/draft.js";

/** Sessions store this: the blocks of a reply that has signed thinking, each call as a bare marker. */
export interface AnthropicReplay {
  blocks: Block[];
}

interface Block {
  type: string;
  text?: string;
  thinking?: string;
  signature?: string;
  id?: string;
  name?: string;
  input?: unknown;
}

interface Counts {
  input_tokens?: number | null;
  output_tokens?: number | null;
  cache_read_input_tokens?: number | null;
  cache_creation_input_tokens?: number | null;
}

type Chunk =
  | { type: "message"; content: Block[]; stop_reason?: string; usage?: Counts }
  | { type: "message_start"; message: { usage?: Counts } }
  | { type: "content_block_start"; index: number; content_block: Block }
  | { type: "content_block_delta"; index: number; delta: Block & { partial_json?: string } }
  | { type: "message_delta"; delta: { stop_reason?: string }; usage?: Counts };

const ENDINGS: Record<string, ReplyDraft["ending"]> = {
  max_tokens: "truncated",
  model_context_window_exceeded: "truncated",
  refusal: "filtered",
};

export function decoder(draft: ReplyDraft): (chunk: Chunk) => void {
  const blocks: Block[] = [];
  const open = new Map<number, { block: Block; call?: CallRequest }>();
  let counts: Counts = {};

  function start(index: number, block: Block): void {
    draft.say(block.text);
    draft.think(block.thinking);
    if (block.type !== "tool_use") {
      blocks.push(block);
      open.set(index, { block });
      return;
    }
    // A streamed call starts with an empty object, which must not pass for the arguments of one that is then cut off.
    const hasInput = Object.keys(block.input ?? {}).length > 0;
    const call = { id: block.id ?? "", name: block.name ?? "", arguments: hasInput ? block.input : "" };
    draft.calls.push(call);
    blocks.push({ type: "tool_use" });
    open.set(index, { block, call });
  }

  function extend(index: number, delta: Block & { partial_json?: string }): void {
    const { block, call } = open.get(index) ?? {};
    draft.say(delta.text);
    draft.think(delta.thinking);
    if (call && delta.partial_json) call.arguments += delta.partial_json;
    for (const field of ["text", "thinking", "signature"] as const) {
      if (block && delta[field]) block[field] = (block[field] ?? "") + delta[field];
    }
  }

  function end(reason = "", last: Counts = {}): void {
    const count = (key: keyof Counts): number => last[key] ?? counts[key] ?? 0;
    const cached = count("cache_read_input_tokens");
    draft.usage = {
      input_tokens: count("input_tokens") + count("cache_creation_input_tokens") + cached,
      output_tokens: count("output_tokens"),
      cached_tokens: cached,
    };
    draft.ending = ENDINGS[reason] ?? "complete";
    if (blocks.some(isSigned)) draft.replay = { blocks: blocks.filter(isSendable) } satisfies AnthropicReplay;
  }

  return (chunk) => {
    switch (chunk.type) {
      case "message":
        for (const [index, block] of chunk.content.entries()) start(index, block);
        return end(chunk.stop_reason, chunk.usage);
      case "message_start":
        counts = chunk.message.usage ?? {};
        return;
      case "content_block_start":
        return start(chunk.index, chunk.content_block);
      case "content_block_delta":
        return extend(chunk.index, chunk.delta);
      case "message_delta":
        return end(chunk.delta.stop_reason, chunk.usage);
    }
  };
}

function isSigned(block: Block): boolean {
  return Boolean(block.signature) || block.type === "redacted_thinking";
}

function isSendable(block: Block): boolean {
  return isSigned(block) || block.type === "tool_use" || Boolean(block.text?.trim());
}
