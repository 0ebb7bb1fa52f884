import { LRUCache } from "lru-cache";
import robotsParser from "robots-parser";
import { ToolError } from "../../core/errors.js";
import type { Call } from "../../core/tool.js";
import { NetworkError, request } from "../../host/net/request.js";
import type { Settings } from "../../settings/settings.js";

const HOUR_MS = 3_600_000;
/** What RFC 9309 asks a crawler to read at least. */
const MAX_BYTES = 500 * 1024;

/** The package's types describe an ES module, but it is CommonJS. */
const parseRules = robotsParser as unknown as typeof robotsParser.default;

/** Refuses a URL that its site's robots.txt closes to our user agent. */
export function createRobotsCheck(settings: Settings): (url: URL, call: Call) => Promise<void> {
  const { timeout, user_agent = "handloom" } = settings.web.fetch;
  const known = new LRUCache<string, string>({ maxSize: 4 * MAX_BYTES, ttl: HOUR_MS });

  async function download(url: string, call: Call): Promise<string> {
    // By the RFC, a missing file allows everything and an unreachable one nothing.
    const unread = (cause: string): ToolError =>
      new ToolError(`${url} could not be read, so nothing was fetched: ${cause}`);
    const response = await request({ url, timeoutMs: timeout, maxBytes: MAX_BYTES }, settings, call).catch((error) => {
      throw error instanceof NetworkError ? unread(error.message) : error;
    });
    if (response.status >= 500) throw unread(`${response.statusLine}.`);
    const rules = response.status < 300 ? response.body.toString() : "";
    known.set(url, rules, { size: url.length + rules.length });
    return rules;
  }

  return async (url, call) => {
    const address = `${url.origin}/robots.txt`;
    const rules = known.get(address) ?? (await download(address, call));
    if (parseRules(address, rules).isDisallowed(url.href, user_agent))
      throw new ToolError(`The robots.txt of ${url.host} forbids fetching ${url.pathname}. Use another source.`);
  };
}
