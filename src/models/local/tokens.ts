import type { ModelRequest } from "../../core/index.js";
import type { Weights } from "./engine.js";
import type { ChatFormat } from "./prompt.js";

const CONTROL_TOKEN = 3;
/** A noncharacter. The prompt is cut at each one before it is tokenized. */
const CUT = "\uFDD0";

/** A control token's name inside a message stays text, so that a file cannot end its turn and speak as the system. */
export function promptTokenizer(weights: Weights, format: ChatFormat): (request: ModelRequest) => number[] {
  const { tokens, token_type } = weights.fileInfo.metadata.tokenizer.ggml;
  const controls = tokens.filter((token, id) => token_type?.[id] === CONTROL_TOKEN && token.length > 1);
  const protect = (text: string): string =>
    controls.reduce((rest, token) => rest.split(token).join(token[0] + CUT + token.slice(1)), text);

  return (request) => {
    const pieces = format.render(request, protect).split(CUT);
    const prompt = pieces.flatMap((piece, at) => weights.tokenize(piece, true, at ? "trimLeadingSpace" : undefined));
    const { bos, shouldPrependBosToken } = weights.tokens;
    return shouldPrependBosToken && bos !== null && prompt[0] !== bos ? [bos, ...prompt] : prompt;
  };
}

/** Turns tokens into text one at a time, holding back those that end inside a character. */
export function tokenDecoder(weights: Weights): (token: number) => string {
  let earlier: number[] = [];
  let held: number[] = [];
  return (token) => {
    held.push(token);
    const text = weights.detokenize(held, true, earlier);
    if (text.endsWith("\uFFFD") && held.length < 8) return "";
    [earlier, held] = [held, []];
    return text;
  };
}

const LONGEST_CYCLE = 200;
const LOOP_TOKENS = 160;
const LOOP_REPEATS = 4;

/** Whether the tokens end in one passage said over and over, which a model never recovers from. */
export function isLooping(tokens: number[]): boolean {
  for (let cycle = 1; cycle <= LONGEST_CYCLE; cycle++) {
    const span = Math.max(LOOP_TOKENS, cycle * LOOP_REPEATS);
    if (span > tokens.length) return false;
    if (tokens.slice(-span).every((token, at, end) => at < cycle || token === end[at - cycle])) return true;
  }
  return false;
}
