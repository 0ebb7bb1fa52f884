import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { decodeHTML } from "entities";
import { messageOf, ToolError } from "../../core/errors.js";
import { formatDuration } from "../../core/text.js";

/** Node cannot run the worker's source, so tests use the built one too. */
const WORKER = new URL(`${import.meta.url.endsWith(".ts") ? "../../../dist" : "."}/html.worker.js`, import.meta.url);
const LIMIT_MS = 10_000;
const MAX_HEAP_MB = 512;

// Each pattern also ends at the end of the text, so none is tried twice over one stretch.
const UNSEEN = /<(script|style|svg|template|noscript)\b.*?(<\/\1[^>]*|$)>?|<!--.*?(-->|$)/gis;
const BREAK = /^<\/?(p|div|br|li|tr|h\d|title|section|article|pre|blockquote)\b/i;
const TAG = /<[a-z/!?][^>]*>?/gi;

export type Job = { html: string; url: string } | { html: string; selector: string };

/** A page's main content as Markdown. A page that is too much for that, or has no main part, gives its bare text. */
export async function markdownOf(html: string, url: URL, signal: AbortSignal, limitMs = LIMIT_MS): Promise<string> {
  const markdown = await inWorker({ html, url: url.href }, signal, limitMs).catch(() => "");
  signal.throwIfAborted();
  return markdown || bareText(html);
}

/** The text of the elements that a CSS selector matches, a line each. */
export function select(html: string, selector: string, signal: AbortSignal): Promise<string> {
  return inWorker({ html, selector }, signal, LIMIT_MS).catch((error) => {
    throw new ToolError(`The selector ${selector} could not be applied: ${messageOf(error)}.`);
  });
}

/** Only a thread can be stopped in the middle of parsing, and it keeps the terminal alive meanwhile. */
async function inWorker(job: Job, signal: AbortSignal, limitMs: number): Promise<string> {
  const worker = new Worker(WORKER, {
    workerData: job,
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB },
    // The converter logs what it cannot parse.
    stdout: true,
    stderr: true,
  });
  const timer = setTimeout(() => worker.emit("error", new Error(`it took over ${formatDuration(limitMs)}`)), limitMs);
  try {
    const [text] = await once(worker, "message", { signal });
    return text;
  } finally {
    clearTimeout(timer);
    await worker.on("error", () => {}).terminate();
  }
}

function bareText(html: string): string {
  const text = html.replace(UNSEEN, "").replace(TAG, (tag) => (BREAK.test(tag) ? "\n" : " "));
  return decodeHTML(text)
    .replace(/\s+/g, (space) => (space.includes("\n") ? "\n" : " "))
    .trim();
}
