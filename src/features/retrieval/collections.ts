import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { type Call, plural, ToolError } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { chooseModel, type EmbeddingModel, type EmbeddingOptions, needsConsent } from "./embedders/choice.js";
import { COLLECTIONS } from "./store/damage.js";
import { type Index, indexFolder, openIndex } from "./store/store.js";

export const DEFAULT_COLLECTION = "default";
const NAME = /^[\p{L}\p{N}_][\p{L}\p{N}\p{M} ._-]{0,59}$/u;

export interface Collection {
  name: string;
  exists: boolean;
  index: Index;
}

const folderOf = (host: Host): string => join(indexFolder(host), COLLECTIONS);
export const describeModel = ({ backend, name }: EmbeddingModel): string => `${name} (${backend})`;

/** Its file is made by the first use of `index`. */
export function openCollection(written: string, host: Host, signal: AbortSignal): Collection {
  const name = written.trim().toLowerCase().normalize();
  if (!NAME.test(name)) throw new ToolError("Name a collection with up to 60 letters, digits, spaces, ., _ and -.");
  const file = join(folderOf(host), `${name}.db`);
  return { name, exists: existsSync(file), index: openIndex(file, host, signal) };
}

/** Those that have vectors, each with its model. */
export async function listCollections(
  host: Host,
  signal: AbortSignal,
): Promise<(Collection & { model: EmbeddingModel })[]> {
  const files = existsSync(folderOf(host)) ? readdirSync(folderOf(host)).sort() : [];
  const found = [];
  for (const file of files.filter((each) => each.endsWith(".db"))) {
    const collection = openCollection(file.slice(0, -".db".length), host, signal);
    const model = await collection.index("model");
    if (model) found.push({ ...collection, model });
  }
  return found;
}

export async function describeCollections(host: Host, signal: AbortSignal): Promise<string> {
  const lines: string[] = [];
  for (const { name, index, model } of await listCollections(host, signal)) {
    const { passages, sources } = await index("count");
    lines.push(`${name}: ${plural(passages, "passage")} from ${plural(sources, "source")}, by ${describeModel(model)}`);
  }
  return lines.join("\n") || "This folder has no collections. Make one with embedding_vectorize.";
}

export async function dropCollection({ name, exists, index }: Collection): Promise<string> {
  const model = exists && (await index("model"));
  if (exists) await index("clear");
  return model ? `Dropped the collection ${name}.` : `There was no collection ${name} to drop.`;
}

/** The model for a call. Vectors of two models cannot be compared, so a collection keeps to its first until it is dropped. */
export async function modelFor(
  { name, exists, index }: Collection,
  wanted: EmbeddingOptions & { drop?: boolean },
  { settings }: Host,
  call: Call,
): Promise<EmbeddingModel> {
  const present = exists ? await index("model") : undefined;
  const kept = wanted.drop ? undefined : present;
  const chosen = chooseModel(wanted, settings, kept);
  const { backend } = chosen;
  if (kept && (kept.backend !== backend || kept.name !== chosen.name)) {
    throw new ToolError(
      `The collection ${name} uses ${describeModel(kept)}, not ${describeModel(chosen)}. ` +
        "Pass its model and backend, use another collection, or rebuild it: embedding_vectorize with drop: true.",
    );
  }
  if (needsConsent(backend, settings, present)) {
    await call.authorize({
      unconfined: `it uploads the text to ${backend}, and [embedding] backend is not "${backend}"`,
    });
  }
  return chosen;
}
