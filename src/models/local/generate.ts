import { ModelError, type ModelListener, type ModelReply, type ModelRequest, warning } from "../../core/index.js";
import type { LlamaEngine, Sequence } from "./engine.js";
import { isLooping, tokenDecoder } from "./tokens.js";
import { ANSWER_GRAMMAR, CALL_OPENING, callGrammar, isGoingRound } from "./tool-prompt.js";

/** A prompt that leaves less room than this for the reply has overflowed. */
const LEAST_REPLY_TOKENS = 64;
const MOST_REPLY_TOKENS = 8192;
/** The engine cannot be interrupted, so a prompt is read in pieces, with a look at the signal between them. */
const READ_TOKENS = 128;
const SAMPLING = { temperature: 0.7, topK: 20, topP: 0.8 };

export interface LoadedModel {
  engine: LlamaEngine;
  sequence: Sequence;
  knowsTools: boolean;
  tokenize(request: ModelRequest): number[];
  replyTokens?: number;
}

/** Streams one reply. Calls are left in its text, from which `openModel` recovers them. */
export async function generate(
  loaded: LoadedModel,
  request: ModelRequest,
  { signal, emit }: ModelListener,
): Promise<ModelReply> {
  const { sequence, replyTokens = MOST_REPLY_TOKENS } = loaded;
  const prompt = loaded.tokenize(request);
  const room = sequence.contextSize - prompt.length - 1;
  if (room < LEAST_REPLY_TOKENS) {
    const sizes = `${prompt.length} tokens, and the model's window is ${sequence.contextSize}`;
    throw new ModelError(`The request is ${sizes}. Shorten it, or raise context_tokens.`, "overflow");
  }
  const limit = Math.min(room, replyTokens, request.maxOutputTokens ?? Infinity);
  const cached_tokens = await readPrompt(sequence, prompt.slice(0, -1), signal);

  const decode = tokenDecoder(sequence.model);
  const grammarAfter = await chooseGrammar(loaded, request);
  const written: number[] = [];
  // Some templates open the model's reasoning for it, and the reply would then hold only the closing tag.
  let text = /<think>\s*$/.exec(sequence.model.detokenize(prompt.slice(-4), true, []))?.[0] ?? "";
  if (text) emit({ type: "text", text });
  let truncated = false;
  const temperature = request.temperature ?? (loaded.knowsTools ? SAMPLING.temperature : 0);
  const sampling = { ...SAMPLING, temperature, grammarEvaluationState: () => grammarAfter(text) };
  for await (const token of sequence.evaluate(prompt.slice(-1), sampling)) {
    signal.throwIfAborted();
    written.push(token);
    const piece = decode(token);
    text += piece;
    if (piece) emit({ type: "text", text: piece });
    // A file that is being written may well repeat itself.
    if (!text.includes(CALL_OPENING) && isLooping(written)) {
      emit(warning("The model kept repeating itself, so its reply was ended."));
      break;
    }
    truncated = written.length >= limit;
    if (truncated) break;
  }
  const usage = { input_tokens: prompt.length, output_tokens: written.length, cached_tokens };
  return { text, calls: [], truncated, usage };
}

/** Reads only what differs from the last request, and gives the number of tokens that were kept. */
async function readPrompt(sequence: Sequence, tokens: number[], signal: AbortSignal): Promise<number> {
  signal.throwIfAborted();
  await sequence.adaptStateToTokens(tokens, false);
  const kept = sequence.nextTokenIndex;
  for (let at = kept; at < tokens.length; at += READ_TOKENS) {
    await sequence.evaluateWithoutGeneratingNewTokens(tokens.slice(at, at + READ_TOKENS));
    signal.throwIfAborted();
  }
  return kept;
}

/** Gives the grammar that binds the next token, given the reply so far. Whether to call is the model's choice, until it goes round. */
async function chooseGrammar(
  { engine, sequence: { model }, knowsTools }: LoadedModel,
  { json, tools, messages }: ModelRequest,
): Promise<(text: string) => object | undefined> {
  const start = (grammar: object): object => new engine.LlamaGrammarEvaluationState({ model, grammar });
  if (json) {
    const state = start(await model.llama.getGrammarFor("json"));
    return () => state;
  }
  if (knowsTools || tools.length === 0) return () => undefined;
  if (isGoingRound(messages)) {
    const state = start(await model.llama.createGrammar({ grammar: ANSWER_GRAMMAR }));
    // Only the start is bound, since a grammar slows every token.
    return (text) => (text === "" ? state : undefined);
  }
  const grammar = await model.llama.createGrammar({ grammar: callGrammar(tools) });
  let state: object | undefined;
  return (text) => {
    if (text.endsWith(CALL_OPENING)) state ??= start(grammar);
    return state;
  };
}
