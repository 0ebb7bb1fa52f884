// A history stays, so whatever a backend refuses in it would be refused in every later request.

import type { Message } from "../../core/index.js";
import { replaceTexts, type Spill } from "./rewrite.js";

export interface Cure {
  /** What is left out, for the user. */
  what: string;
  apply(spill?: Spill): Promise<Message[]>;
}

/** Histories with less and less in them. The first that the backend takes is the one to keep. */
export function curesFor(messages: Message[]): Cure[] {
  const inHand = messages.findLast((each) => each.role === "user" && !each.injected);
  const unanswered = messages
    .slice(messages.findLastIndex(({ role }) => role === "assistant") + 1)
    .filter((each) => each !== inHand);
  const unseen = unanswered.filter(({ role }) => role === "tool");
  const results = messages.filter(({ role }) => role === "tool");

  const withholding = (what: string, from: Message[], chosen: Message[]): Cure => ({
    what,
    apply: (spill) =>
      replaceTexts(
        from,
        chosen,
        spill,
        (_, where) => `[Withheld, because the backend refused a request that held it.${where}]`,
      ),
  });
  const cures = [
    unseen.length > 0 && withholding("the newest results", messages, unseen),
    // A prompt is unanswered once a turn has failed on it.
    unanswered.some((each) => each.role === "user" && !each.injected) &&
      withholding("the messages that were never answered", messages, unanswered),
    results.length > 0 && withholding("the earlier calls' arguments and results", messages.map(bare), results),
  ];
  return cures.filter((cure) => cure !== false);
}

/** A reply without its signatures and its calls' arguments. */
function bare(message: Message): Message {
  if (message.role !== "assistant") return message;
  return { role: "assistant", text: message.text, calls: message.calls.map((call) => ({ ...call, arguments: {} })) };
}
