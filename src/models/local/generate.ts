import { info, ModelError, type ModelListener, type ModelReply, type ModelRequest, warning } from "../../core/index.js";
import type { LlamaEngine, Sampling, Sequence } from "./engine.js";
import { restoreOpening, saveOpening } from "./opening.js";
import { CALL } from "./plain/calls.js";
import { plainReply } from "./plain/reply.js";
import { CALL_OPENING, type ChatFormat } from "./prompt.js";
import { isLooping, tokenDecoder } from "./tokens.js";

/** A prompt that leaves less room than this for the reply has overflowed. */
const LEAST_REPLY_TOKENS = 64;
const MOST_REPLY_TOKENS = 8192;
/** The engine cannot be interrupted, so a prompt is read in pieces, with a look at the signal between them. */
const READ_TOKENS = 128;
/** A shorter opening is read sooner than it is loaded. */
const LEAST_KEPT_TOKENS = 1024;
const SAMPLING = { temperature: 0.7, topK: 20, topP: 0.8 };

export interface LoadedModel {
  engine: LlamaEngine;
  sequence: Sequence;
  format: ChatFormat;
  tokenize(request: ModelRequest): number[];
  replyTokens?: number;
  /** Where the state after the examples is kept. */
  openingPath?: string;
}

interface Writing extends Partial<Sampling> {
  /** Gets all the text so far. */
  onText(text: string): void;
}

/** Streams one reply. Calls in a template's own form are left in its text, from which `openModel` recovers them. */
export async function generate(
  loaded: LoadedModel,
  request: ModelRequest,
  listener: ModelListener,
): Promise<ModelReply> {
  const { engine, sequence, format, replyTokens = MOST_REPLY_TOKENS } = loaded;
  const { model } = sequence;
  const { signal, emit } = listener;
  const prompt = loaded.tokenize(request);
  const room = sequence.contextSize - prompt.length - 1;
  if (room < LEAST_REPLY_TOKENS) {
    const sizes = `${prompt.length} tokens, and the model's window is ${sequence.contextSize}`;
    throw new ModelError(`The request is ${sizes}. Shorten it, or raise context_tokens.`, "overflow");
  }
  const limit = Math.min(room, replyTokens, request.maxOutputTokens ?? Infinity);
  const offers = request.json ? [] : format.offers(request);
  const fresh = offers.length > 0 ? await readOpening(loaded, request, prompt, listener) : 0;
  const cached_tokens = (await readPrompt(sequence, prompt.slice(0, -1), signal)) - fresh;
  const usage = { input_tokens: prompt.length, output_tokens: 0, cached_tokens };

  async function write({ onText, ...sampling }: Writing): Promise<{ text: string; truncated: boolean }> {
    // Takes back an earlier draft.
    await sequence.adaptStateToTokens(prompt.slice(0, -1), false);
    const decode = tokenDecoder(model);
    const written: number[] = [];
    const temperature = request.temperature ?? (format.knowsTools ? SAMPLING.temperature : 0);
    let text = "";
    for await (const token of sequence.evaluate(prompt.slice(-1), { ...SAMPLING, temperature, ...sampling })) {
      signal.throwIfAborted();
      usage.output_tokens++;
      written.push(token);
      text += decode(token);
      onText(text);
      // A file that is being written may well repeat itself.
      const isCalling = offers.length > 0 ? text.startsWith(CALL) : text.includes(CALL_OPENING);
      if (!isCalling && isLooping(written)) {
        emit(warning("The model kept repeating itself, so its reply was ended."));
        return { text, truncated: true };
      }
      if (written.length >= limit) return { text, truncated: true };
    }
    return { text, truncated: false };
  }

  const stateOf = (grammar: object): object => new engine.LlamaGrammarEvaluationState({ model, grammar });

  if (offers.length > 0) {
    const reply = await plainReply(
      offers,
      request.messages,
      listener,
      async ({ grammar, freeAfter, onText, ...sampling }) => {
        let state: object | undefined = stateOf(await model.llama.createGrammar({ grammar }));
        return write({
          ...sampling,
          grammarEvaluationState: () => state,
          onText(text) {
            if (text.startsWith(freeAfter)) state = undefined;
            onText(text);
          },
        });
      },
    );
    return { ...reply, usage };
  }

  // Some templates open the model's reasoning for it, and the reply would then hold only the closing tag.
  const opening = /<think>\s*$/.exec(model.detokenize(prompt.slice(-4), true, []))?.[0] ?? "";
  if (opening) emit({ type: "text", text: opening });
  const json = request.json ? stateOf(await model.llama.getGrammarFor("json")) : undefined;
  let shown = 0;
  const { text, truncated } = await write({
    grammarEvaluationState: () => json,
    onText(text) {
      if (text.length > shown) emit({ type: "text", text: text.slice(shown) });
      shown = text.length;
    },
  });
  return { text: opening + text, calls: [], truncated, usage };
}

/** Puts the examples in the sequence, from the disk if they are there. Gives the number of tokens that it had to read. */
async function readOpening(
  { sequence, tokenize, openingPath }: LoadedModel,
  request: ModelRequest,
  prompt: number[],
  { signal, emit }: ModelListener,
): Promise<number> {
  if (!openingPath) return 0;
  // Nothing of the user's is in what this has in common with the prompt.
  const bare = tokenize({ ...request, system: "", messages: [] });
  const opening = bare.slice(
    0,
    bare.findIndex((token, at) => token !== prompt[at]),
  );
  const isHeld = (): boolean => sequence.compareContextTokens(opening).firstDifferentIndex >= opening.length;
  if (opening.length < LEAST_KEPT_TOKENS || isHeld()) return 0;
  await restoreOpening(sequence, openingPath);
  if (isHeld()) return 0;
  const notice = info("Teaching the model its tools, which is needed only once");
  const kept = await readPrompt(sequence, opening, signal, (done) =>
    emit({ ...notice, progress: { done, total: opening.length, unit: "tokens" } }),
  );
  await saveOpening(sequence, openingPath);
  return opening.length - kept;
}

/** Reads only what differs from the last request, and gives the number of tokens that were kept. */
async function readPrompt(
  sequence: Sequence,
  tokens: number[],
  signal: AbortSignal,
  onProgress?: (done: number) => void,
): Promise<number> {
  signal.throwIfAborted();
  await sequence.adaptStateToTokens(tokens, false);
  const kept = sequence.nextTokenIndex;
  for (let at = kept; at < tokens.length; at += READ_TOKENS) {
    await sequence.evaluateWithoutGeneratingNewTokens(tokens.slice(at, at + READ_TOKENS));
    signal.throwIfAborted();
    onProgress?.(sequence.nextTokenIndex);
  }
  return kept;
}
