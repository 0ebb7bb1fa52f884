import type { Message } from "../../../core/index.js";
import { ANSWER, CALL, FENCE, type Offer } from "./calls.js";
import { ABOUT_HERE, knownFiles, knownPaths, promptOf, wordsOfUser } from "./facts.js";

/** A file up to this size is written anew, which a small model does far better than it picks the line to change. */
const SHORT_CHARACTERS = 1000;
/** With more choices, the grammar would slow every token. */
const MAX_CHOICES = 300;

const RULES = String.raw`
words ::= [^\x00]+
block ::= "\n${FENCE}\n" ([^\x60\x00] | "\x60" [^\x60\x00] | "\x60\x60" [^\x60\x00])* "${FENCE}"
value ::= string | number | object | array | "true" | "false" | "null"
object ::= "{" gap (string ":" gap value ("," gap string ":" gap value)*)? gap "}"
array ::= "[" gap (value ("," gap value)*)? gap "]"
string ::= "\"" ([^"\\\x00-\x1F] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4}))* "\""
number ::= "-"? ("0" | [1-9] [0-9]*) ("." [0-9]+)?
gap ::= " "?
`;

/** GBNF for one of these JSON strings, or for any if they are too many. Undefined if there are none. */
function oneOf(texts: string[]): string | undefined {
  const choices = [...new Set(texts)].map((text) => JSON.stringify(JSON.stringify(text)));
  if (choices.length > MAX_CHOICES) return "string";
  return choices.length > 0 ? `(${choices.join(" | ")})` : undefined;
}

/** GBNF for the next reply: a call of a tool on offer, with its own keys and valid JSON, or with `lead` an answer that starts so. */
export function replyGrammar(offers: Offer[], messages: readonly Message[], lead?: string): string {
  const calls = offers.flatMap((offer) =>
    endingsOf(offer, messages).flatMap((ending) =>
      ending ? `${JSON.stringify(`${CALL}${offer.name}(`)} ${ending}` : [],
    ),
  );
  const answer = `${JSON.stringify(ANSWER + (lead ?? ""))} words`;
  return `root ::= ${[...(lead !== undefined || calls.length === 0 ? [answer] : []), ...calls].join(" | ")}${RULES}`;
}

/** What may follow a tool's name. A small model makes paths up, so it is held to those that it has been told of. */
function endingsOf({ name, positional, parameters }: Offer, messages: readonly Message[]): (string | undefined)[] {
  const closed = (rule?: string): string | undefined => rule && `${rule} ")"`;
  if (!positional) {
    const pair = `${oneOf(Object.keys(parameters.properties ?? {})) ?? "string"} ":" gap value`;
    return [closed(`"{" (${pair} ("," gap ${pair})*)? "}"`)];
  }
  if (name === "read_file") return [closed(oneOf(knownPaths(messages).filter((path) => !path.endsWith("/"))))];
  if (name === "list_files") {
    const words = ABOUT_HERE.test(promptOf(messages)) ? [] : wordsOfUser(messages);
    return [closed(oneOf([".", ...words, ...knownPaths(messages)]))];
  }
  return name === "write_file" ? changesOf(messages) : [closed("string")];
}

function changesOf(messages: readonly Message[]): (string | undefined)[] {
  const long = [...knownFiles(messages)].filter(([, text]) => text.length > SHORT_CHARACTERS || text.includes(FENCE));
  const ofLines = long.map(([path, text]) => {
    const lines = text.split("\n").flatMap((line) => line.trim() || []);
    return `${oneOf([path])} ", old_line=" ${oneOf(lines)} ", new_line=" string ")"`;
  });
  // Any name will do for a new file, unless that would let a long one be written anew, and most of it be lost.
  const others = knownPaths(messages).filter((path) => !long.some(([each]) => each === path));
  const path = long.length === 0 ? "string" : oneOf(others.slice(-MAX_CHOICES));
  return [...ofLines, path && `${path} ")" block`];
}
