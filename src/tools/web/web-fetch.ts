import { ToolError } from "../../core/errors.js";
import { lazy } from "../../core/lazy.js";
import { headOf } from "../../core/text.js";
import { defineTool, type Tool, type ToolOutput } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { LOOKUP, URL_SYNONYMS, withScheme } from "./shared.js";

/** Room for the line that says how to go on. */
const FOOTER_BYTES = 100;

export function webFetch(host: Host): Tool {
  const limit = host.settings.web.fetch.max_response_chars;
  const reader = lazy(async () => (await import("../../services/web/pages.js")).createPageReader(host));
  return defineTool({
    ...LOOKUP,
    name: "web_fetch",
    description: `Read a web page as Markdown, ${limit} characters at a time.`,
    parameters: {
      type: "object",
      properties: { url: { type: "string", minLength: 1 }, start_index: { type: "integer", minimum: 0 } },
      required: ["url"],
    },
    aliases: [
      ...["web_scraper", "webfetch", "scrape", "scraper", "fetch", "fetch_url", "fetch_page", "curl", "wget"],
      ...["read_url", "read_webpage", "browse", "visit", "get_url"],
    ],
    synonyms: { url: URL_SYNONYMS, start_index: ["offset", "start"] },
    mend: withScheme,
    access: ({ url }) => ({ url }),
    advertised: true,

    async run({ url, start_index = 0 }, call) {
      const read = await reader();
      const text = await read(url.replace(/#.*/s, ""), call);
      if (!text.trim()) return { text: "The page has no text. It may need JavaScript.", empty: true };
      if (start_index >= text.length)
        throw new ToolError(`The page has only ${text.length} characters. Use a smaller start_index.`);
      return pageOf(text, start_index, limit, call.pageBytes - FOOTER_BYTES);
    },
  });
}

function pageOf(text: string, from: number, characters: number, bytes: number): ToolOutput {
  const splitsPair = (at: number): boolean => (text.codePointAt(at - 1) ?? 0) > 0xffff;
  const start = splitsPair(from) ? from - 1 : from;
  let end = start + characters;
  if (splitsPair(end)) end += characters > 1 ? -1 : 1;
  const page = headOf(text.slice(start, end), bytes);
  const next = start + page.length;
  const footer = next < text.length ? `\n[${text.length} characters in all. Continue with start_index=${next}.]` : "";
  return { text: page + footer, paged: true };
}
