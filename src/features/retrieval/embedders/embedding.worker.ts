import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { Tokenizer } from "@huggingface/tokenizers";
import { serve } from "../../../host/processes/workers/serve.js";

const MAX_TOKENS = 512;
/** A model this small gains nothing from more. */
const MAX_THREADS = 4;

export interface EmbeddingRequest {
  /** The folder of onnxruntime-node. */
  engine: string;
  folder: string;
  files: { tokenizer: string; config: string; weights: string };
  texts: string[];
}

// The engine is installed on first need and is no dependency, so the little that is used of it is declared here.
interface Engine {
  InferenceSession: { create(path: string, options: object): Promise<OnnxSession> };
  Tensor: new (type: "int64", data: BigInt64Array, dimensions: number[]) => object;
}

interface OnnxSession {
  run(inputs: Record<string, object>): Promise<{ last_hidden_state: { data: Float32Array } }>;
}

type Embed = (text: string) => Promise<number[]>;

async function load({ engine, folder, files }: EmbeddingRequest): Promise<Embed> {
  const { InferenceSession, Tensor }: Engine = createRequire(import.meta.url)(engine);
  const readJson = (name: string): object => JSON.parse(readFileSync(join(folder, name), "utf8"));
  const tokenizer = new Tokenizer(readJson(files.tokenizer), readJson(files.config));
  const session = await InferenceSession.create(join(folder, files.weights), {
    intraOpNumThreads: Math.min(Math.ceil(availableParallelism() / 2), MAX_THREADS),
  });
  const tensor = (values: number[]): object =>
    new Tensor("int64", BigInt64Array.from(values, BigInt), [1, values.length]);

  return async (text) => {
    const { ids } = tokenizer.encode(text);
    // The last token marks the end, and stays.
    ids.splice(MAX_TOKENS - 1, ids.length - MAX_TOKENS);
    const { last_hidden_state: states } = await session.run({
      input_ids: tensor(ids),
      attention_mask: tensor(ids.map(() => 1)),
      token_type_ids: tensor(ids.map(() => 0)),
    });
    return sumOfRows(states.data, states.data.length / ids.length);
  };
}

/** Mean pooling, but for a factor that normalising removes. */
function sumOfRows(rows: Float32Array, width: number): number[] {
  return Array.from({ length: width }, (_, column) => {
    let sum = 0;
    for (let at = column; at < rows.length; at += width) sum += rows[at] as number;
    return sum;
  });
}

let embed: Embed | undefined;

serve(async (request: EmbeddingRequest) => {
  embed ??= await load(request);
  const vectors: number[][] = [];
  // One at a time: in a quantised model, a text's vector would depend on the others of its batch.
  for (const text of request.texts) vectors.push(await embed(text));
  return vectors;
});
