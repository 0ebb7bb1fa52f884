import { NOTHING, summarise, type ToolOutput } from "../../core/index.js";

export interface WebHit {
  title: string;
  url: string;
  snippet: string;
}

const SNIPPET_CHARACTERS = 500;

/** `redact` comes before a snippet is shortened, since half a secret would go unrecognised. */
export function listHits(hits: WebHit[], redact: (text: string) => string): ToolOutput {
  const entries = hits.map(({ title, url, snippet }, index) =>
    [`${index + 1}. ${title || url}`, url, summarise(redact(snippet), SNIPPET_CHARACTERS)].filter(Boolean).join("\n"),
  );
  return hits.length > 0 ? { text: entries.join("\n\n") } : NOTHING;
}
