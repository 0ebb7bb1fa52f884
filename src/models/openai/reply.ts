import { type CallRequest, tryJson } from "../../core/index.js";
import type { ReplyDraft } from "../wire/draft.js";

/** Sessions store this. */
export interface OpenAiReplay {
  /** The reasoning came as `reasoning_content`, and goes back there. */
  reasoningContent?: boolean;
  /** Likewise for the field `reasoning`. */
  reasoning?: boolean;
  /** Likewise for a part of the content, which is Mistral's form. */
  inContent?: boolean;
  /** OpenRouter's `reasoning_details`. */
  details?: Detail[];
  /** Each call's `extra_content`, where Gemini puts its signature. */
  extras?: unknown[];
}

interface Detail {
  type?: string;
  index?: number;
  text?: string;
  summary?: string;
}

interface CallDelta {
  index?: number;
  id?: string | null;
  function?: { name?: string | null; arguments?: unknown };
  extra_content?: unknown;
}

interface Delta {
  /** A list is Mistral's form. */
  content?: string | null | { text?: string; thinking?: { text?: string }[] }[];
  refusal?: string | null;
  reasoning?: string | null;
  reasoning_content?: string | null;
  reasoning_details?: Detail[] | null;
  tool_calls?: CallDelta[] | null;
}

interface Chunk {
  choices?: { delta?: Delta; message?: Delta; finish_reason?: string | null; error?: { message?: string } }[];
  usage?: {
    prompt_tokens?: number;
    completion_tokens?: number;
    prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null;
    /** OpenRouter's charge, and the maker's where the user's own key is used there. */
    cost?: number;
    is_byok?: boolean;
    cost_details?: { upstream_inference_cost?: number | null };
    prompt_cache_hit_tokens?: number;
  } | null;
}

const COMPLETE =
  "stop end eos eos_token end_turn stop_sequence complete tool_calls tool_call tool_use function_call".split(" ");
const ENDINGS: Record<string, ReplyDraft["ending"]> = {
  ...Object.fromEntries(COMPLETE.map((reason) => [reason, "complete"])),
  length: "truncated",
  max_tokens: "truncated",
  model_length: "truncated",
  model_context_window_exceeded: "truncated",
  content_filter: "filtered",
  refusal: "filtered",
  sensitive: "filtered",
};

export function decoder(draft: ReplyDraft): (chunk: Chunk) => void {
  const replay: OpenAiReplay = {};
  const byIndex = new Map<number | undefined, CallRequest>();

  function addCall(delta: CallDelta): void {
    let call = continuedCall(delta, draft.calls, byIndex);
    if (!call) {
      call = { id: "", name: "", arguments: "" };
      draft.calls.push(call);
    }
    byIndex.set(delta.index, call);
    call.id ||= delta.id ?? "";
    call.name ||= delta.function?.name ?? "";
    const more = delta.function?.arguments;
    if (more || delta.function?.name) draft.progress++;
    if (more)
      call.arguments = typeof more === "string" && typeof call.arguments === "string" ? call.arguments + more : more;
    if (delta.extra_content) {
      replay.extras ??= [];
      replay.extras[draft.calls.indexOf(call)] = delta.extra_content;
    }
  }

  return ({ choices, usage }) => {
    const [choice] = choices ?? [];
    const delta = choice?.delta ?? choice?.message ?? {};
    draft.think(delta.reasoning_content || delta.reasoning);
    for (const part of Array.isArray(delta.content) ? delta.content : [{ text: delta.content ?? delta.refusal }]) {
      if ("thinking" in part) {
        draft.think(part.thinking?.map(({ text }) => text).join(""));
        replay.inContent = true;
      }
      draft.say(part.text);
    }
    for (const call of delta.tool_calls ?? []) addCall(call);

    if (delta.reasoning_content) replay.reasoningContent = true;
    else if (delta.reasoning) replay.reasoning = true;
    if (delta.reasoning_details?.length) draft.progress++;
    for (const detail of delta.reasoning_details ?? []) replay.details = withDetail(replay.details ?? [], detail);
    if (Object.keys(replay).length > 0) draft.replay = replay;

    if (choice?.finish_reason) draft.end(choice.finish_reason.toLowerCase(), ENDINGS, choice.error?.message);
    else if (choice?.message && !choice.delta) draft.ending = "complete";
    if (usage) {
      draft.usage = {
        input_tokens: usage.prompt_tokens ?? 0,
        output_tokens: usage.completion_tokens ?? 0,
        cached_tokens: usage.prompt_tokens_details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? 0,
      };
      draft.cacheWrites = usage.prompt_tokens_details?.cache_write_tokens ?? 0;
      const upstream = (usage.is_byok && usage.cost_details?.upstream_inference_cost) || 0;
      if (typeof usage.cost === "number" && usage.is_byok !== undefined) draft.usage.cost_usd = usage.cost + upstream;
    }
  };
}

/** The call that a delta adds to, unless it opens one. Servers omit, repeat and reuse both ids and indexes. */
function continuedCall(
  delta: CallDelta,
  calls: CallRequest[],
  byIndex: Map<number | undefined, CallRequest>,
): CallRequest | undefined {
  const { name, arguments: more } = delta.function ?? {};
  const sameId = delta.id ? calls.findLast(({ id }) => id === delta.id) : undefined;
  const sameIndex = typeof delta.index === "number" ? byIndex.get(delta.index) : (sameId ?? calls.at(-1));
  if (!name) return sameIndex ?? sameId ?? (delta.id ? undefined : calls.at(-1));
  if (!sameIndex?.name) return sameIndex;
  if (name !== sameIndex.name || (delta.id && delta.id !== sameIndex.id)) return undefined;
  // The same name again: either a server that repeats it on every fragment, or the next call.
  return more && isWhole(sameIndex.arguments) ? undefined : sameIndex;
}

function isWhole(args: unknown): boolean {
  return typeof args !== "string" || (args.trimEnd().endsWith("}") && tryJson(args) !== undefined);
}

/** Reasoning details stream in fragments, and must go back whole. */
function withDetail(details: Detail[], next: Detail): Detail[] {
  const last = details.at(-1);
  const field = next.type === "reasoning.summary" ? "summary" : "text";
  if (!last || last.type !== next.type || last.index !== next.index || next.type === "reasoning.encrypted") {
    return [...details, next];
  }
  const filled = Object.fromEntries(Object.entries(next).filter(([, value]) => value));
  return details.with(-1, { ...last, ...filled, [field]: (last[field] ?? "") + (next[field] ?? "") });
}
