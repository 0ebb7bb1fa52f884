import { messageOf, ToolError } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { startWorker, type Worker } from "../../host/processes/workers/worker.js";
import { convertPage } from "../documents/index.js";

/** A page and a selector can make matching take any time, so it is done in workers. */
const WORKERS = { key: "html", open: (): Worker<HtmlSelection, string> => startWorker("html"), size: 2 };
const LIMIT_MS = 10_000;

// Each pattern also ends at the end of the text, so none is tried twice over one stretch.
const UNSEEN = /<(script|style|svg|template|noscript)\b.*?(<\/\1[^>]*|$)>?|<!--.*?(-->|$)/gis;
const BREAK = /^<\/?(p|div|br|li|tr|h\d|title|section|article|pre|blockquote)\b/i;
const TAG = /<[a-z/!?][^>]*>?/gi;

type Page = { html: string; url: string };
export type HtmlSelection = { html: string; selector: string };

/** A page's main content as Markdown. A page that is too much for that, or has no main part, gives its bare text. */
export async function markdownOf(page: Page, host: Host, signal: AbortSignal, limitMs = LIMIT_MS): Promise<string> {
  const markdown = await convertPage(page, host, signal, limitMs).catch((error) => {
    signal.throwIfAborted();
    host.log("no Markdown", { url: page.url, error });
  });
  return markdown || bareText(page.html);
}

/** The text of the elements that a CSS selector matches, a line each. */
export function select(selection: HtmlSelection, host: Host, signal: AbortSignal): Promise<string> {
  return host.pools
    .borrow(WORKERS, signal, (worker) => worker.ask(selection, LIMIT_MS))
    .catch((error) => {
      throw new ToolError(`The selector ${selection.selector} could not be applied: ${messageOf(error)}`);
    });
}

async function bareText(html: string): Promise<string> {
  const { decodeHTML } = await import("entities");
  const text = html.replace(UNSEEN, "").replace(TAG, (tag) => (BREAK.test(tag) ? "\n" : " "));
  return decodeHTML(text)
    .replace(/\s+/g, (space) => (space.includes("\n") ? "\n" : " "))
    .trim();
}
