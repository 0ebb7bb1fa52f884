import parseDuration from "parse-duration";
import { ToolError } from "../../core/errors.js";
import { summarise } from "../../core/text.js";
import type { ToolOutput } from "../../core/tool.js";
import type { Hit } from "../../services/web/search.js";

const SNIPPET_CHARACTERS = 500;

export const QUERY = {
  type: "object",
  properties: { query: { type: "string", minLength: 1 } },
  required: ["query"],
} as const;

export const QUERY_SYNONYMS = ["q", "search", "term", "text", "prompt", "topic", "question", "input"];
export const URL_SYNONYMS = ["link", "uri", "address", "page"];

/** What the tools that look something up have in common. */
export const LOOKUP = {
  clearance: "read",
  annotations: { idempotent: true, openWorld: true },
  memo: "process",
} as const;

export const NOTHING: ToolOutput = { text: "No results. Try other words.", empty: true };

/** `redact` comes before a snippet is shortened, since half a secret would go unrecognised. */
export function listHits(hits: Hit[], redact: (text: string) => string): ToolOutput {
  const entries = hits.map(({ title, url, snippet }, index) =>
    [`${index + 1}. ${title || url}`, url, summarise(redact(snippet), SNIPPET_CHARACTERS)].filter(Boolean).join("\n"),
  );
  return hits.length > 0 ? { text: entries.join("\n\n") } : NOTHING;
}

/** Models leave the scheme out. */
export function withScheme<Args extends { url: string }>(args: Args): Args {
  const url = args.url.trim();
  if (/^[a-z][a-z\d+.-]*:(?!\d)|^\.|^\/(?!\/)/i.test(url)) return { ...args, url };
  const scheme = /^(localhost|127\.0\.0\.1)([:/]|$)/i.test(url) ? "http" : "https";
  return { ...args, url: `${scheme}://${url.replace(/^\/\//, "")}` };
}

/** A bare number is seconds. */
export function millisecondsOf(duration: string): number {
  const ms = /^[\d.]+$/.test(duration) ? Number(duration) * 1000 : parseDuration(duration);
  if (ms && ms > 0) return ms;
  throw new ToolError(`${JSON.stringify(duration)} is not a duration. Write one such as 30s or 1h.`);
}
