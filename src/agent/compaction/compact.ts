// Makes room in a history, by the cheapest step that gives enough.

import type { Message, UserMessage } from "../../core/index.js";
import { lines } from "../../core/index.js";
import { tokensOf } from "../context.js";
import { clip, detach, replaceTexts, type Spill } from "./rewrite.js";
import { type Summariser, summariseWork } from "./summary.js";

/** Shares of the window. */
const [RECENT, KEPT_WORDS, AFTERWARDS] = [0.25, 0.2, 0.65];
const MAX_RECENT_TOKENS = 20_000;
/** Any rewrite loses the prompt cache, so it has to be worth that. */
const LEAST_CLEARED_TOKENS = 20_000;
const LEAST_RESULT_TOKENS = 100;

export interface Compaction extends Summariser {
  /** The tokens that the request has to fit in. */
  window: number;
  /** Those that the system prompt and the tools take. */
  fixed: number;
  /** `asked` by the user, after an `overflow`, or since the window is nearly `full`. */
  cause: "asked" | "overflow" | "full";
}

export interface Compacted {
  messages: Message[];
  /** Else only results were shortened, and every other message is still there. */
  isSummarised: boolean;
}

/** Undefined when there is nothing to give up. */
export async function compact(messages: Message[], compaction: Compaction): Promise<Compacted | undefined> {
  const { window, fixed, cause, spill } = compaction;
  const room = Math.max(window * AFTERWARDS - fixed, window * RECENT);
  const cut = cutPoint(messages, Math.min(window * RECENT, MAX_RECENT_TOKENS, tokensOf(messages) / 2));
  const [older, recent] = [messages.slice(0, cut), messages.slice(cut)];

  const stale = older.filter((each) => each.role === "tool" && !each.lasting && tokensOf([each]) > LEAST_RESULT_TOKENS);
  const freed = tokensOf(stale) - stale.length * 30;
  if (cause !== "asked" && spill && freed >= LEAST_CLEARED_TOKENS && tokensOf(messages) - freed <= room) {
    const cleared = await replaceTexts(messages, stale, spill, (_, where) => `[Cleared to save room.${where}]`);
    return { messages: detach(cleared), isSummarised: false };
  }

  const work = older.filter(({ role }) => role !== "user");
  // When the user's own words fill the window, a summary would gain nothing, round after round.
  const isSummarised = work.length > 0 && (cause !== "full" || tokensOf(work) > window * 0.05);
  const inHand = messages.findLast((each) => each.role === "user" && !each.injected);
  const [opening, rest] = isSummarised ? [await condense(older, inHand, compaction), recent] : [[], messages];
  const settled = tokensOf([...opening, ...rest.filter((each) => each === inHand)]);
  const fitted = await shrink(rest, inHand, Math.max(room - settled, window * 0.1), spill);
  if (!isSummarised && (cause === "asked" || tokensOf(fitted) > tokensOf(rest) * 0.9)) return undefined;
  return { messages: detach([...opening, ...fitted]), isSummarised };
}

/** The earliest place between two whole rounds from which the rest fits the budget. The newest round always stays. */
function cutPoint(messages: Message[], budget: number): number {
  let cut = Math.max(
    messages.findLastIndex(({ role }) => role === "assistant"),
    0,
  );
  let tokens = tokensOf(messages.slice(cut));
  for (let index = cut - 1; index >= 0; index--) {
    tokens += tokensOf(messages.slice(index, index + 1));
    if (tokens > budget) break;
    if (messages[index]?.role !== "tool") cut = index;
  }
  return cut;
}

/** What the user said and the instructions that were loaded, word for word, and then a summary of the rest. */
async function condense(older: Message[], inHand: Message | undefined, compaction: Compaction): Promise<Message[]> {
  const { summary, whole } = await summariseWork(older, compaction);
  const words = older.flatMap((message): UserMessage[] => {
    if (message.role === "tool" && message.lasting)
      return [{ role: "user", injected: true, lasting: true, text: message.text }];
    return message.role === "user" && (message.lasting || !message.injected) ? [message] : [];
  });
  const once = words.filter((each) => !each.lasting || words.findLast(({ text }) => text === each.text) === each);

  // Where they do not all fit, the longest are clipped. The request in hand never is.
  const others = once.filter((each) => each !== inHand);
  const limit = fairShare(others, compaction.window * KEPT_WORDS);
  const kept = once.map((each) => (each === inHand || tokensOf([each]) <= limit ? each : shortened(each, limit)));
  const text = lines(
    "<summary of the earlier conversation>",
    summary,
    whole && `The whole of it is in ${whole}.`,
    "</summary>",
  );
  return [...kept, { role: "user", injected: true, text }];
}

function shortened(message: UserMessage, tokens: number): UserMessage {
  const note = message.images ? "\n[An image was left out.]" : "";
  return { ...message, images: undefined, text: clip(message.text, tokens * 3) + note };
}

/** The most tokens that any one message may keep, so that small ones stay whole and all fit the budget. */
function fairShare(messages: Message[], budget: number): number {
  const sizes = messages.map((each) => tokensOf([each])).sort((a, b) => a - b);
  let left = budget;
  for (const [rank, size] of sizes.entries()) {
    const share = Math.floor(left / (sizes.length - rank));
    if (size > share) return Math.max(share, 30);
    left -= size;
  }
  return Infinity;
}

/** Cuts the middle out of the largest messages until all fit the budget, and spares only the request in hand. */
async function shrink(
  recent: Message[],
  inHand: Message | undefined,
  budget: number,
  spill?: Spill,
): Promise<Message[]> {
  const work = recent.filter((each) => each !== inHand);
  const limit = fairShare(work, budget);
  const large = work.filter((each) => tokensOf([each]) > limit);
  const bytes = limit * 3;
  const cutShort = await replaceTexts(
    recent,
    large,
    spill,
    (text, where) => `${clip(text, bytes)}\n[Cut to fit the window.${where}]`,
  );
  const clipStrings = (_: string, value: unknown): unknown =>
    typeof value === "string" ? clip(value, bytes / 2) : value;
  return cutShort.map((each) =>
    each.role === "assistant" && large.includes(each)
      ? {
          ...each,
          text: clip(each.text, bytes / 2),
          calls: each.calls.map((call) => ({
            ...call,
            arguments: JSON.parse(JSON.stringify(call.arguments, clipStrings)),
          })),
        }
      : each,
  );
}
