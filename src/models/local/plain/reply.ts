import { type Message, type ModelListener, type ModelReply, warning } from "../../../core/index.js";
import { ANSWER, CALL, type Offer, readCall } from "./calls.js";
import { replyGrammar } from "./grammar.js";
import { doubtAbout, ignoresOutput, isGoingRound, isIdle, mayTryAgain, mustCall, suitable } from "./rules.js";

const MAX_DRAFTS = 3;
/** An answer is held back this far, so that it can be dropped unseen. */
const HELD_CHARACTERS = 160;
/** The likeliest reply has just been dropped, so the next must be another. */
const RETRY_TEMPERATURE = 0.8;

interface Drafting {
  grammar: string;
  /** A reply that starts so goes on with no grammar, which slows every token. */
  freeAfter: string;
  /** With a temperature, for a reply that is the same each time. */
  seed?: number;
  temperature?: number;
  /** Gets all the text so far. */
  onText(text: string): void;
}

type Draft = (drafting: Drafting) => Promise<{ text: string; truncated: boolean }>;
type PlainReply = Pick<ModelReply, "text" | "calls" | "truncated">;

/** One call or one answer. A small model's is drafted again if it would do nothing, or says what no result bears out. */
export async function plainReply(
  offers: Offer[],
  messages: readonly Message[],
  { emit }: ModelListener,
  draft: Draft,
): Promise<PlainReply> {
  const isSmall = offers.some(({ positional }) => positional);
  let usable = isGoingRound(messages) ? [] : offers;
  if (isSmall) usable = suitable(usable, messages);
  let mayAnswer = !isSmall || !mustCall(messages);
  let sampling = {};
  let lead = "";

  for (let count = 1; ; count++) {
    const isLast = !isSmall || count === MAX_DRAFTS || usable.length === 0;
    let shown = 0;
    function show(answer: string): void {
      if (answer.length > shown) emit({ type: "text", text: answer.slice(shown) });
      shown = answer.length;
    }
    const { text, truncated } = await draft({
      ...sampling,
      grammar: replyGrammar(usable, messages, mayAnswer ? lead : undefined),
      freeAfter: ANSWER + lead,
      onText(text) {
        const answer = text.startsWith(ANSWER) ? text.slice(ANSWER.length) : "";
        if (isLast || answer.length > HELD_CHARACTERS) show(answer);
      },
    });

    if (text.startsWith(CALL)) {
      const call = readCall(text, offers);
      if (isLast || !isIdle(call, messages)) return { text: "", calls: [call], truncated };
      if (call.name === "write_file" || call.name === "bash_exec")
        sampling = { temperature: RETRY_TEMPERATURE, seed: count };
      else usable = usable.filter(({ name }) => name !== call.name);
      continue;
    }
    const answer = text.slice(ANSWER.length);
    if (!isLast && shown === 0 && ignoresOutput(answer, messages)) {
      [usable, lead] = [[], 'The command printed "'];
      continue;
    }
    const doubt = isSmall ? doubtAbout(answer, messages) : undefined;
    if (doubt && !isLast && shown === 0 && mayTryAgain(messages)) {
      mayAnswer = false;
      continue;
    }
    show(answer);
    if (doubt) emit(warning(doubt));
    return { text: answer, calls: [], truncated };
  }
}
