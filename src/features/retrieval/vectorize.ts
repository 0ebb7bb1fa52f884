import { createHash } from "node:crypto";
import { type Call, lines, plural, ToolError } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { textOf } from "../documents/index.js";
import { DEFAULT_COLLECTION, describeModel, dropCollection, modelFor, openCollection } from "./collections.js";
import type { EmbeddingModel, EmbeddingOptions } from "./embedders/choice.js";
import { BATCH, embed } from "./embedders/embedder.js";
import { plainText, progressBar } from "./read.js";
import { rebuilding } from "./store/damage.js";
import type { Content } from "./store/sources.js";
import type { Index } from "./store/store.js";
import { listFiles, syncFiles } from "./sync.js";
import { describeSkipped } from "./wording.js";

export interface Additions extends EmbeddingOptions {
  texts?: string[];
  paths?: string[];
  glob?: string;
  collection?: string;
  drop?: boolean;
}

/** Adds to a collection, and tells what changed. Text is saved before vectors, so a stopped run can be resumed. */
export function vectorize(additions: Additions, host: Host, call: Call): Promise<string> {
  return rebuilding(async (damage) =>
    lines(await add(additions, host, call), damage && `${damage} It now holds only what this call gave.`),
  );
}

async function add(additions: Additions, host: Host, call: Call): Promise<string> {
  const { glob, drop } = additions;
  // An empty path would stand for the whole folder.
  const [texts, paths] = [withoutBlanks(additions.texts), withoutBlanks(additions.paths)];
  if (glob && paths.length === 0) paths.push(".");
  const collection = openCollection(additions.collection || DEFAULT_COLLECTION, host, call.signal);
  const { name, index } = collection;
  if (texts.length + paths.length === 0) {
    if (drop) return dropCollection(collection);
    throw new ToolError("There is nothing to index. Give texts or paths.");
  }

  const model = await modelFor(collection, additions, host, call);
  const listing = await listFiles(paths, glob, host, call);
  if (drop) {
    // A wrong path has failed by now. A model that does not answer must not cost the collection either.
    await embed({ model, texts: [name] }, host, call);
    await dropCollection(collection);
  }
  await index(
    "put",
    texts.map((text) => contentOf(text, host)),
  );
  const { read, removed, skipped } = await syncFiles(index, listing, host, call);
  const embedded = await embedPending(index, model, host, call);
  const { passages, sources } = await index("count");

  const files = `Found ${plural(listing.files.length, "file")}: ${read} new or changed, ${removed} removed.`;
  return [
    ...(paths.length > 0 ? [files, ...describeSkipped(skipped)] : []),
    `Embedded ${plural(embedded, "passage")} with ${describeModel(model)}.`,
    `The collection ${name} has ${plural(passages, "passage")} from ${plural(sources, "source")}.`,
  ].join("\n");
}

function withoutBlanks(list: string[] = []): string[] {
  return list.filter((each) => each.trim());
}

/** A text is named after its content, so adding it twice changes nothing. */
function contentOf(text: string, host: Host): Content {
  const document = plainText(text, host);
  const hash = createHash("sha256").update(textOf(document)).digest("hex");
  return { name: `text:${hash.slice(0, 12)}`, stamp: "", document };
}

async function embedPending(index: Index, model: EmbeddingModel, host: Host, call: Call): Promise<number> {
  const ids = await index("pending");
  const report = progressBar(`Embedding with ${model.name}`, ids.length, "passages", call);
  let embedded = 0;
  for (let at = 0; at < ids.length; at += BATCH) {
    const passages = await index("stillPending", ids.slice(at, at + BATCH));
    const vectors = await embed({ model, texts: passages.map(({ text }) => text) }, host, call);
    const entries = passages.map(({ hash }, row) => ({ hash, vector: vectors[row] as Float32Array }));
    await index("save", model, entries);
    embedded += entries.length;
    report(Math.min(at + BATCH, ids.length));
  }
  return embedded;
}
