import { runInNewContext } from "node:vm";
import { codeOf } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { workerReader } from "./extract.js";

/** Starting a worker takes longer than converting a usual page. So that is done here, unless it holds us up. */
const [SMALL_CHARACTERS, PATIENCE_MS] = [1_000_000, 500];

/** The main content of a web page as Markdown. Throws if that takes over `limitMs`. */
export async function convertPage(
  { html, url }: { html: string; url: string },
  host: Host,
  signal: AbortSignal,
  limitMs: number,
): Promise<string> {
  if (html.length < SMALL_CHARACTERS) {
    const { readPage } = await import("./formats/html/page.js");
    try {
      // Only a script can be given a time limit.
      return runInNewContext(
        "read()",
        { read: () => readPage(html, url) },
        { timeout: Math.min(PATIENCE_MS, limitMs) },
      );
    } catch (error) {
      if (codeOf(error) !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    }
  }
  const start = Buffer.from(html);
  const reply = await workerReader(
    host,
    signal,
    limitMs,
  )({ source: { path: "", size: start.length, start }, url, enough: Infinity });
  return (reply && "parts" in reply && reply.parts[0]?.text) || "";
}
