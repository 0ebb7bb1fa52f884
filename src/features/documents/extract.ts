import { formatBytes, messageOf, ToolError } from "../../core/index.js";
import type { Source } from "../../host/files/lines.js";
import { SAMPLE_BYTES } from "../../host/files/regular.js";
import { containerOf, isNotebook } from "../../host/files/signatures.js";
import type { Host } from "../../host/host.js";
import { startWorker, type Worker } from "../../host/processes/workers/worker.js";
import type { Document, DocumentPart, DocumentStream, Reading } from "./document.js";
import { withSecretsWhole } from "./wrapped-secrets.js";

const MAX_DOCUMENT_BYTES = 100_000_000;
const LIMIT_MS = 120_000;
/** In characters. The first batch fills one result, and each further one is larger. */
const [FIRST_BATCH, LARGEST_BATCH] = [42_000, 16_000_000];

/** Where a batch starts: a page's number, and how many of its parts have been given. */
export interface BatchStart {
  page: number;
  part: number;
}

export interface BatchRequest extends Pick<Reading, "pages" | "password" | "asCells"> {
  /** The worker reads from the file what it needs. */
  source: Source;
  isHtml?: boolean;
  /** What an HTML file looks like it is in, for when it does not say. */
  encoding?: string;
  /** Of a web page, whose main content is wanted. */
  url?: string;
  from?: BatchStart;
  /** The batch ends with the part that brings it to this many characters. */
  enough: number;
}

export interface Batch extends Document {
  next?: BatchStart;
}

/** A wrong range is the caller's fault, and a thrown error the file's. Undefined is no format known here. */
export type BatchReply = Batch | { wrongPages: string } | undefined;

export type BatchReader = (request: BatchRequest) => Promise<BatchReply>;

const WORKERS = {
  key: "documents",
  open: (): Worker<BatchRequest, BatchReply> => startWorker("documents"),
  size: 2,
};

export function workerReader({ pools }: Host, signal: AbortSignal, limitMs = LIMIT_MS): BatchReader {
  return (request) => pools.borrow(WORKERS, signal, (worker) => worker.ask(request, limitMs));
}

/** Undefined if the file is of no format known here. The text is not redacted. */
export async function extractDocument(
  file: Source,
  { name, pages, password, textType, asCells }: Reading,
  host: Host,
  signal: AbortSignal,
  read = workerReader(host, signal),
): Promise<DocumentStream | undefined> {
  checkSize(file, name);
  const { path, size, start } = file;
  // A download has no path, and goes to the worker whole.
  const source = { path, size, start: path ? start.subarray(0, SAMPLE_BYTES) : start };
  const isAskedAsText = /^(te?xt|json)$/.test(textType ?? "");
  const isText = !containerOf(file.start) && (isAskedAsText || !isNotebook(file.path));
  let encoding: string | undefined;
  if (isText) {
    if (textType === undefined) return undefined;
    const found = await (await import("./text.js")).openText(file, { name, pages, textType }, signal);
    if (!found || "parts" in found) return found;
    encoding = found.encoding;
  }

  async function batchAt(from: BatchStart | undefined, enough: number): Promise<Batch | undefined> {
    const request = { source, pages, password, asCells, isHtml: isText, encoding, from, enough };
    const reply = await read(request).catch((error) => {
      signal.throwIfAborted();
      throw new ToolError(`${name} cannot be read. ${messageOf(error)}`);
    });
    if (reply && "wrongPages" in reply) throw new ToolError(reply.wrongPages);
    return reply;
  }

  const first = await batchAt(undefined, FIRST_BATCH);
  // A notebook that does not parse, as with a merge conflict, is still text.
  if (!first && textType === "ipynb") return extractDocument(file, { name, pages, textType: "text" }, host, signal);
  async function* parts(): AsyncGenerator<DocumentPart> {
    let batch = first;
    for (let enough = FIRST_BATCH; batch; ) {
      for (const part of batch.parts)
        yield batch.format === "pdf" ? { ...part, text: withSecretsWhole(part.text, host.secrets) } : part;
      enough = Math.min(enough * 4, LARGEST_BATCH);
      batch = batch.next && (await batchAt(batch.next, enough));
    }
  }
  return first && { format: first.format, pageCount: first.pageCount, parts: parts() };
}

export function checkSize({ size }: Source, name: string): void {
  if (size <= MAX_DOCUMENT_BYTES) return;
  const [actual, limit] = [size, MAX_DOCUMENT_BYTES].map(formatBytes);
  throw new ToolError(`${name} is ${actual}, over the ${limit} that a document may have. Split it with the shell.`);
}
