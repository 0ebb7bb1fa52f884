import { type ModelReply, type ModelRequest, THINKING_LEVELS, type Thinking } from "../../core/index.js";
import type { CatalogEntry, PriceTier } from "../catalog/entry.js";
import { oncePerMessage } from "../wire/history.js";
import { withoutImages } from "./concessions.js";
import type { Send } from "./send.js";

/** Asks only for what the model can do, and puts the price on its reply. */
export function withCatalog(send: Send, entry: CatalogEntry, outputLimit?: number): Send {
  const { levels, readsImages, outputTokens = Infinity, prices } = entry;
  const blind = oncePerMessage(withoutImages);
  return async (request, listener) => {
    const wanted = request.maxOutputTokens ?? outputLimit;
    const fitted = {
      ...request,
      messages: readsImages === false ? request.messages.map(blind) : request.messages,
      thinking: levels ? nearestLevel(request.thinking, levels) : request.thinking,
      maxOutputTokens: wanted && Math.min(wanted, outputTokens),
    };
    const { cacheWrites, ...reply } = await send(fitted, listener);
    if (!prices || reply.usage.cost_usd !== undefined) return reply;
    return { ...reply, usage: { ...reply.usage, cost_usd: costOf(fitted, { ...reply, cacheWrites }, prices) } };
  };
}

/** The next level up that the model takes, else its highest. */
function nearestLevel(wanted: Thinking, levels: Thinking[]): Thinking {
  if (wanted === "auto") return wanted;
  const rank = (level: Thinking): number => THINKING_LEVELS.indexOf(level);
  // Nobody who asks for less than the most should pay for it.
  const allowed = levels.filter((level) => level !== "max" || wanted === "max");
  return allowed.find((level) => rank(level) >= rank(wanted)) ?? allowed.at(-1) ?? "auto";
}

function costOf(request: ModelRequest, { usage, cacheWrites = 0, ...reply }: ModelReply, prices: PriceTier[]): number {
  // A backend that counts nothing must not make a budget endless.
  const input = usage.input_tokens || roughTokens(request);
  const output = usage.input_tokens ? usage.output_tokens : roughTokens([reply.text, reply.reasoning, reply.calls]);
  const tier = prices.findLast(({ above }) => input > above) as PriceTier;
  const fresh = Math.max(input - usage.cached_tokens - cacheWrites, 0);
  const forInput = fresh * tier.input + usage.cached_tokens * tier.cacheRead + cacheWrites * tier.cacheWrite;
  return (forInput + output * tier.output) / 1e6;
}

function roughTokens(value: object): number {
  return Math.ceil(JSON.stringify(value, (key, inner) => (key === "images" ? undefined : inner)).length / 4);
}
