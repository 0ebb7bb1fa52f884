// node-llama-cpp is installed on first need and is no dependency, so the little that is used of it is declared here.

export interface Engine {
  getLlama(options: {
    build: "never";
    gpu: "metal" | false;
    skipDownload: boolean;
    progressLogs: boolean;
    logLevel: "error";
    logger(level: string, message: string): void;
  }): Promise<Llama>;
  LlamaGrammarEvaluationState: new (options: { model: Weights; grammar: object }) => object;
}

export interface Llama {
  cpuMathCores: number;
  loadModel(options: { modelPath: string; loadSignal: AbortSignal }): Promise<Weights>;
  createGrammar(options: { grammar: string }): Promise<object>;
  getGrammarFor(type: "json"): Promise<object>;
  dispose(): Promise<void>;
}

export interface Weights {
  llama: Llama;
  trainContextSize: number;
  tokens: { bos: number | null; bosString: string | null; eosString: string | null; shouldPrependBosToken: boolean };
  fileInfo: { metadata: { tokenizer: { chat_template?: string; ggml: { tokens: string[]; token_type?: number[] } } } };
  tokenize(text: string, specialTokens: boolean, options?: "trimLeadingSpace"): number[];
  detokenize(tokens: number[], specialTokens: boolean, lastTokens: number[]): string;
  createContext(options: {
    contextSize: number | { max: number };
    threads: number;
  }): Promise<{ getSequence(): Sequence }>;
}

/** The tokens that the model has read, with what it computed from them. */
export interface Sequence {
  model: Weights;
  contextSize: number;
  nextTokenIndex: number;
  adaptStateToTokens(tokens: number[], allowShift: boolean): Promise<void>;
  evaluateWithoutGeneratingNewTokens(tokens: number[]): Promise<void>;
  evaluate(tokens: number[], options: Sampling): AsyncIterable<number>;
}

export interface Sampling {
  temperature: number;
  topK: number;
  topP: number;
  grammarEvaluationState(): object | undefined;
}
