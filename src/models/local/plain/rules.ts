// What a small model may do next. It is quick to say that it did what it did not, and to change what it was asked about.
// The words are English, as such models are. A prompt in another language only goes without these rules.

import type { CallRequest, Message } from "../../../core/index.js";
import { type Offer, plainResult, READ_FIRST } from "./calls.js";
import { ABOUT_HERE, knownFiles, namesPath, type Outcome, promptOf, sinceUserSpoke } from "./facts.js";

const PRESSED_ROUNDS = 2;
const SHORT_OUTPUT = 200;
const ASKS = /(?:^|[.:,]\s+)(?:what|which|who|whose|where|when|why|how)\b|\b(?:tell|show) me\b/i;
const ORDERS =
  /(?:^|[.:,?]\s+|\b(?:and|then|please|you)\s+)(?:fix|correct|change|replace|update|set|remove|delete|rename|create|write|save|append|insert|edit)\b/i;
/** Each of these can also order a sum or a report. */
const MAY_ORDER = /(?:^|[.:,?]\s+|\b(?:and|then|please|you)\s+)(?:add|make|put|turn|store|use|do)\b/i;
/** The tools for the first call, where the prompt leaves no doubt. */
const OPENINGS: [RegExp, string][] = [
  [
    /^(?:please )?(?:rename|move|copy|delete|remove) (?:the )?(?:(?:file|folder|directory) |\S+\.[a-z]+(?: (?:to|into|as) |\.?$))/i,
    "bash_exec",
  ],
  [/^(?:please )?(?:create|make) (?:an? |the )?(?:new |empty )?(?:folder|directory)\b/i, "bash_exec"],
  [
    /^(?:in )?(?:which|what|find|list)\b.*\bfiles?\b.*\b(?:mention|contain|define|import|use|call)s?\b/i,
    "search_local",
  ],
  [ABOUT_HERE, "list_files"],
];
const CLAIMS =
  /\b(?:I|I've|have|been) (?:fixed|corrected|changed|replaced|updated|removed|deleted|renamed|moved|copied|created|wrote|saved|added|appended|edited)\b/;
const NUMBER = /\d+(?:\.\d+)?/g;
const ONLY_LOOKS = /^(read_file|list_files|search_local|calculator)$/;

const numbersIn = (text: string): string[] => text.replace(/(?<=\d),(?=\d{3})/g, "").match(NUMBER) ?? [];
const mayHaveChanged = ({ name, ok }: Outcome): boolean => ok && !ONLY_LOOKS.test(name);
const isRefusal = ({ ok, text }: Outcome): boolean => !ok && /^permission denied|by the user\.$/.test(text);

/** Whether the user wants to know something, and to have nothing written. */
function isQuestion(messages: readonly Message[]): boolean {
  const prompt = promptOf(messages);
  return ASKS.test(prompt) && !ORDERS.test(prompt) && !MAY_ORDER.test(prompt);
}

function openingOf(messages: readonly Message[]): string | undefined {
  return OPENINGS.find(([pattern]) => pattern.test(promptOf(messages).trim()))?.[1];
}

/** Those of the tools that suit the prompt. */
export function suitable(offers: Offer[], messages: readonly Message[]): Offer[] {
  const last = sinceUserSpoke(messages).at(-1);
  const opening = last ? last.text.endsWith(READ_FIRST) && "read_file" : openingOf(messages);
  if (offers.some(({ name }) => name === opening))
    return offers.filter(({ name, positional }) => name === opening || !positional);
  return isQuestion(messages) ? offers.filter(({ name }) => name !== "write_file") : offers;
}

/** Whether the answer to a question leaves out all that a command has just printed: its numbers, or else its words. */
export function ignoresOutput(answer: string, messages: readonly Message[]): boolean {
  const last = sinceUserSpoke(messages).at(-1);
  if (last?.name !== "bash_exec" || !last.ok || last.text === "(no output)" || !isQuestion(messages)) return false;
  const partsOf = numbersIn(last.text).length > 0 ? numbersIn : (text: string): string[] => text.match(/\w+/g) ?? [];
  const said = partsOf(answer.toLowerCase());
  return last.text.length <= SHORT_OUTPUT && !partsOf(last.text.toLowerCase()).some((part) => said.includes(part));
}

/** Whether the newest call and its result have both been seen before, since the user last spoke. */
export function isGoingRound(messages: readonly Message[]): boolean {
  const outcomes = sinceUserSpoke(messages).map((outcome) => JSON.stringify(outcome));
  return outcomes.indexOf(outcomes.at(-1) ?? "") < outcomes.length - 1;
}

/** A refusal is final, and a model that has had a few rounds gains nothing from being pressed. */
export function mayTryAgain(messages: readonly Message[]): boolean {
  const outcomes = sinceUserSpoke(messages);
  return outcomes.length <= PRESSED_ROUNDS && !outcomes.some(isRefusal);
}

/** Whether it is too soon to answer: the first call is still due, the last came to nothing, or a file that was to change has not. */
export function mustCall(messages: readonly Message[]): boolean {
  const [prompt, outcomes] = [promptOf(messages), sinceUserSpoke(messages)];
  const last = outcomes.at(-1);
  const isFruitless = last && (!last.ok || (last.name === "search_local" && last.text.startsWith("No match")));
  const isUndone = namesPath(prompt) && ORDERS.test(prompt) && !outcomes.some(mayHaveChanged);
  return mayTryAgain(messages) && (isFruitless || isUndone || (!last && openingOf(messages) !== undefined));
}

/** What is wrong with an answer that no result bears out, if anything. */
export function doubtAbout(answer: string, messages: readonly Message[]): string | undefined {
  const outcomes = sinceUserSpoke(messages);
  // With no result and no file to speak of, it may have "created" a poem.
  const isAtWork = outcomes.length > 0 || namesPath(promptOf(messages)) || openingOf(messages) !== undefined;
  if (CLAIMS.test(answer) && isAtWork && !isQuestion(messages) && !outcomes.some(mayHaveChanged))
    return "The model says that it changed something, but it did not.";
  // With no result and no number to start from, it speaks from what it knows.
  if (!isAtWork && numbersIn(promptOf(messages)).length === 0) return undefined;
  // What it wrote in a call that changed something is so by now.
  const texts = [
    ...messages.flatMap((each) => (each.role === "user" ? each.text : each.role === "tool" ? plainResult(each) : [])),
    ...outcomes.filter(mayHaveChanged).map((each) => Object.values(each.arguments).join("\n")),
  ];
  const given = texts.flatMap(numbersIn).map(Number);
  const isGiven = (number: string): boolean =>
    given.some((each) => each.toFixed(Math.min(number.split(".")[1]?.length ?? 0, 20)) === number || each === +number);
  const madeUp = numbersIn(answer.replace(/^\d+\. /gm, "")).find((number) => !isGiven(number));
  return madeUp && `The model's ${madeUp} comes from no tool's result, so check it.`;
}

/** Whether a call would bring nothing: it writes a file as it is, or repeats a call since which nothing has changed. */
export function isIdle({ name, arguments: args }: CallRequest, messages: readonly Message[]): boolean {
  const { file_path, content } = args as Record<string, string | undefined>;
  if (
    name === "write_file" &&
    knownFiles(messages)
      .get(file_path ?? "")
      ?.trimEnd() === content?.trimEnd()
  )
    return true;
  const outcomes = sinceUserSpoke(messages);
  const since = outcomes.slice(Math.max(outcomes.findLastIndex(mayHaveChanged), 0));
  const isSame = (each: Outcome): boolean =>
    each.name === name && JSON.stringify(each.arguments) === JSON.stringify(args);
  // A write that was refused because the file had not been read is worth making again.
  return name !== "write_file" && since.some(isSame);
}
