import { formatBytes, messageOf, ToolError } from "../../core/index.js";
import { type Source, wholeOf } from "../../host/files/lines.js";
import type { Host } from "../../host/host.js";
import { startWorker, type Worker } from "../../host/processes/workers/worker.js";
import type { Document } from "./document.js";

const MAX_DOCUMENT_BYTES = 100_000_000;
const LIMIT_MS = 120_000;

export interface ExtractRequest {
  bytes: Buffer;
  password?: string;
  /** Lets text count as a document too. It is read as `html`, `csv` or `text`, and with any other word by its look. */
  textType?: string;
}

const WORKERS = {
  key: "documents",
  open: (): Worker<ExtractRequest, Document | undefined> => startWorker("documents"),
  size: 2,
};

/** Undefined if the bytes are of no format known here. `name` is for messages. The text is not redacted. */
export async function extractDocument(
  job: ExtractRequest,
  name: string,
  host: Host,
  signal: AbortSignal,
): Promise<Document | undefined> {
  return host.pools
    .borrow(WORKERS, signal, (worker) => worker.ask(job, LIMIT_MS))
    .catch((error) => {
      signal.throwIfAborted();
      throw new ToolError(`${name} cannot be read. ${messageOf(error)}`);
    });
}

/** The whole of a file, unless it is too large to be taken as a document. */
export async function bytesOf(source: Source, name: string): Promise<Buffer> {
  const { size } = source;
  if (size <= MAX_DOCUMENT_BYTES) return wholeOf(source);
  const [actual, limit] = [size, MAX_DOCUMENT_BYTES].map(formatBytes);
  throw new ToolError(`${name} is ${actual}, over the ${limit} that a document may have. Split it with the shell.`);
}
