import { isAbsolute } from "node:path";
import { type Call, plural, ToolError } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import type { Collection } from "./collections.js";
import { DEFAULT_COLLECTION, describeCollections, listCollections, modelFor, openCollection } from "./collections.js";
import type { EmbeddingOptions } from "./embedders/choice.js";
import { embed } from "./embedders/embedder.js";
import { stampOf } from "./stamp.js";
import type { PassageHit } from "./store/queries.js";
import { describePlace } from "./wording.js";

export interface MeaningQuery extends EmbeddingOptions {
  query: string;
  collection?: string;
  limit: number;
}

/** The passages of a collection that best answer a question, each under its place and score. */
export async function searchByMeaning(question: MeaningQuery, host: Host, call: Call): Promise<string> {
  const { query, limit } = question;
  const collection = await findCollection(question.collection, host, call.signal);
  const model = await modelFor(collection, question, host, call);
  const [vector] = await embed({ model, texts: [query], isQuery: true }, host, call);

  const shown: string[] = [];
  for (const places of await collection.index("byMeaning", query, vector as Float32Array, model)) {
    // The rules and the disk may both have changed since the collection was made.
    const hit = places.find(({ name }) => !isAbsolute(name) || (!host.paths.isClosed(name) && stampOf(name)));
    if (hit && shown.push(describeHit(hit, host)) === limit) break;
  }
  const pending = await collection.index("countPending");
  if (pending > 0)
    shown.push(`[Indexing is unfinished, by ${plural(pending, "passage")}. Run embedding_vectorize again.]`);
  return shown.join("\n\n") || `Nothing in ${collection.name} can be shown. Update it with embedding_vectorize.`;
}

/** With no name it is the only one, or else the default. */
async function findCollection(name: string | undefined, host: Host, signal: AbortSignal): Promise<Collection> {
  const [only, another] = name ? [] : await listCollections(host, signal);
  const collection = only && !another ? only : openCollection(name || DEFAULT_COLLECTION, host, signal);
  if (collection.exists && (await collection.index("model"))) return collection;
  throw new ToolError(`There is no collection ${collection.name}.\n${await describeCollections(host, signal)}`);
}

function describeHit(hit: PassageHit, { paths }: Host): string {
  const isStale = isAbsolute(hit.name) && stampOf(hit.name) !== hit.stamp;
  const note = isStale ? ", changed since it was indexed" : "";
  return `[${describePlace(hit, paths)}, score ${hit.score.toFixed(2)}${note}]\n${hit.text}`;
}
